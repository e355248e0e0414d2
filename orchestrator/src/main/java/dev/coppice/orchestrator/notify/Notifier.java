package dev.coppice.orchestrator.notify;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.coppice.orchestrator.api.ChannelTestJson;
import dev.coppice.orchestrator.api.DeliveryFailureJson;
import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.config.channel.NotifyChannel;
import dev.coppice.orchestrator.store.Outbox;
import dev.coppice.orchestrator.store.Outbox.Delivery;
import dev.coppice.orchestrator.store.Outbox.Event;
import dev.coppice.worker.threads.DaemonThreads;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers the outbox at least once. One thread decides what is due, and each channel sends on a thread of its own, so
 * the suppliers may block and no channel delays another.
 */
public final class Notifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(2);
    private static final Duration CLOSING_WAIT = Duration.ofSeconds(3);
    private static final Duration HISTORY_RETENTION = Duration.ofDays(7);

    private record LabelledChannel(NotifyChannel channel, String label) {}

    private final Outbox outbox;
    private final Supplier<List<NotifyChannel>> channels;
    private final Clock clock;
    private final ChannelSender sender;
    private final Semaphore wakeUps = new Semaphore(0);
    private final Set<String> sending = ConcurrentHashMap.newKeySet();
    /** Why, by channel, for those whose receiver has said that it is gone. Only a test calls them again. */
    private final Map<String, String> gone = new ConcurrentHashMap<>();

    private final ExecutorService threads = Executors.newCachedThreadPool(DaemonThreads.named("notify"));
    private final Set<String> seenChannels = new HashSet<>();
    private final Thread dispatcher = DaemonThreads.named("notify-dispatch").newThread(this::dispatchUntilClosed);
    private Instant nextPruning = Instant.MIN;
    private volatile boolean closeRequested;

    public Notifier(
            Vertx vertx,
            Outbox outbox,
            Supplier<List<NotifyChannel>> channels,
            Supplier<Map<String, String>> environment,
            Supplier<String> baseUrl,
            Clock clock) {
        this.outbox = outbox;
        this.channels = channels;
        this.clock = clock;
        this.sender = new ChannelSender(vertx, environment, baseUrl, clock);
    }

    /** Begins with whatever an earlier server left undelivered. */
    public void start() {
        dispatcher.start();
    }

    /** Call this after committing an event. It never blocks. */
    public void wake() {
        wakeUps.release();
    }

    /** Sends a test message to every channel at once, whatever its filter, and blocks until all have answered. */
    public List<ChannelTestJson> test() {
        Event event = new Event(UUID.randomUUID().toString(), "test", null, "This channel works.", clock.instant());
        List<CompletableFuture<ChannelTestJson>> results = labelledChannels().stream()
                .map(entry -> CompletableFuture.supplyAsync(() -> test(entry, event), threads))
                .toList();
        return results.stream().map(CompletableFuture::join).toList();
    }

    /** Blocks to list the failing and abandoned deliveries of the configured channels, newest first. */
    public List<DeliveryFailureJson> failures() {
        List<DeliveryFailureJson> failures = new ArrayList<>();
        Set<String> listed = new HashSet<>();
        for (LabelledChannel entry : labelledChannels()) {
            if (listed.add(entry.channel().key())) {
                outbox.failed(entry.channel().key()).forEach(delivery -> failures.add(failure(entry, delivery)));
            }
        }
        failures.sort(Comparator.comparing(DeliveryFailureJson::createdAt).reversed());
        return failures;
    }

    /** Blocks to give the line that {@code coppice doctor} shows. It sends nothing. */
    public DoctorFinding finding() {
        List<DeliveryFailureJson> failures = failures();
        if (failures.isEmpty()) {
            List<String> kinds =
                    channels.get().stream().map(NotifyChannel::kind).toList();
            String detail = kinds.isEmpty() ? "no channel is configured" : String.join(", ", kinds);
            return new DoctorFinding("notifications", DoctorFinding.Status.OK, detail, null);
        }
        DeliveryFailureJson newest = failures.get(0);
        return new DoctorFinding(
                "notifications",
                DoctorFinding.Status.WARNING,
                failures.size() + " undelivered; " + newest.channel() + ": " + newest.error(),
                "see `coppice notify failures`, fix the channel, then run `coppice notify test`");
    }

    /** Blocks a few seconds at most, so that due messages are sent. The rest waits for the next server. */
    @Override
    public void close() {
        closeRequested = true;
        wake();
        try {
            dispatcher.join(CLOSING_WAIT.toMillis());
            stopThreads();
            threads.awaitTermination(CLOSING_WAIT.toMillis(), MILLISECONDS);
        } catch (InterruptedException e) {
            stopThreads();
            Thread.currentThread().interrupt();
        }
        sender.close();
    }

    private void stopThreads() {
        dispatcher.interrupt();
        threads.shutdownNow();
    }

    private void dispatchUntilClosed() {
        String lastFault = "";
        try {
            while (true) {
                boolean last = closeRequested && sending.isEmpty();
                Duration wait = PAUSE_AFTER_FAULT;
                try {
                    wait = dispatch();
                    lastFault = "";
                } catch (RuntimeException e) {
                    if (!e.toString().equals(lastFault)) {
                        lastFault = e.toString();
                        LOG.warn("Notifications are held up: {}", lastFault);
                    }
                }
                if (last && sending.isEmpty() && wakeUps.availablePermits() == 0) {
                    return;
                }
                if (wakeUps.tryAcquire(wait.toMillis() + 1, MILLISECONDS)) {
                    wakeUps.drainPermits();
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Starts every delivery that is due, and returns the time until the next. */
    private Duration dispatch() {
        outbox.route(this::routing);
        List<LabelledChannel> entries = labelledChannels();
        Instant now = clock.instant();
        if (now.isAfter(nextPruning)) {
            outbox.prune(
                    now.minus(HISTORY_RETENTION),
                    entries.stream().map(entry -> entry.channel().key()).toList());
            nextPruning = now.plus(Duration.ofHours(1));
        }
        Instant next = now.plus(LONGEST_WAIT);
        for (LabelledChannel entry : entries) {
            String key = entry.channel().key();
            if (seenChannels.add(key)) {
                outbox.retryNow(key);
            }
            Optional<DeliveryRetryPolicy.NextDelivery> due =
                    sending.contains(key) ? Optional.empty() : DeliveryRetryPolicy.next(outbox.pending(key), now);
            if (due.isPresent() && !due.get().at().isAfter(now)) {
                sending.add(key);
                startDelivery(entry, due.get().delivery());
            } else if (due.isPresent() && due.get().at().isBefore(next)) {
                next = due.get().at();
            }
        }
        return Duration.between(now, next);
    }

    private Function<String, Collection<String>> routing() {
        List<NotifyChannel> configured = channels.get();
        return event -> configured.stream()
                .filter(channel -> channel.wants(event))
                .map(NotifyChannel::key)
                .toList();
    }

    private void startDelivery(LabelledChannel entry, Delivery delivery) {
        threads.execute(() -> {
            try {
                deliver(entry, delivery);
            } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
            } finally {
                sending.remove(delivery.channel());
                wake();
            }
        });
    }

    private void deliver(LabelledChannel entry, Delivery delivery) throws InterruptedException {
        try {
            try {
                if (gone.containsKey(delivery.channel())) {
                    outbox.giveUp(delivery, requireNonNullElse(gone.get(delivery.channel()), ""));
                    return;
                }
                sender.send(entry.channel().destination(), outbox.event(delivery));
                outbox.delivered(delivery);
                outbox.retryNow(delivery.channel());
            } catch (DeliveryException failure) {
                recordFailure(entry, delivery, failure);
            }
        } catch (RuntimeException e) {
            // The store cannot record the try (a full disk, say), so only this pause keeps it from repeating at once.
            LOG.warn("Cannot record a notification to {}: {}", entry.label(), e.toString());
            Thread.sleep(LONGEST_WAIT.toMillis());
        }
    }

    private void recordFailure(LabelledChannel entry, Delivery delivery, DeliveryException failure) {
        Instant now = clock.instant();
        int tries = delivery.tries() + 1;
        if (failure.permanent()) {
            gone.put(delivery.channel(), failure.getMessage());
        }
        if (failure.permanent()
                || DeliveryRetryPolicy.shouldGiveUp(tries, Duration.between(delivery.createdAt(), now))) {
            outbox.giveUp(delivery, failure.getMessage());
            LOG.warn("Gave up a notification to {}: {}", entry.label(), failure.getMessage());
            return;
        }
        Instant heldUntil = failure.retryAfter().isZero() ? Instant.EPOCH : now.plus(failure.retryAfter());
        outbox.retryLater(delivery, failure.getMessage(), now.plus(DeliveryRetryPolicy.pauseAfter(tries)), heldUntil);
        if (!failure.getMessage().equals(delivery.error())) {
            LOG.warn("Will retry a notification to {}: {}", entry.label(), failure.getMessage());
        }
    }

    private ChannelTestJson test(LabelledChannel entry, Event event) {
        try {
            sender.send(entry.channel().destination(), event);
            gone.remove(entry.channel().key());
            outbox.retryNow(entry.channel().key());
            wake();
            return new ChannelTestJson(entry.label(), true, null);
        } catch (DeliveryException failure) {
            return new ChannelTestJson(entry.label(), false, failure.withAnswer());
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
            return new ChannelTestJson(entry.label(), false, "the server is stopping; try again");
        }
    }

    private DeliveryFailureJson failure(LabelledChannel entry, Delivery delivery) {
        Instant nextTry = Stream.of(delivery.dueAt(), delivery.heldUntil(), clock.instant())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return new DeliveryFailureJson(
                delivery.id(),
                entry.label(),
                delivery.event(),
                delivery.taskId(),
                delivery.createdAt(),
                delivery.tries(),
                Objects.requireNonNull(delivery.error()),
                delivery.givenUp(),
                delivery.givenUp() ? null : nextTry);
    }

    private List<LabelledChannel> labelledChannels() {
        List<NotifyChannel> configured = channels.get();
        return IntStream.range(0, configured.size())
                .mapToObj(i ->
                        new LabelledChannel(configured.get(i), configured.get(i).kind() + " (entry " + (i + 1) + ")"))
                .toList();
    }
}
