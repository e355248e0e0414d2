package dev.coppice.worker.egress;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the gateway and proxy saw of one turn, and whether that is a reason to stop the agent. */
public final class TrafficRecorderAndLimiter implements EgressEventListener {
    private static final int MOST_HOSTS = 200;
    private static final int MOST_ROUTES = 50;
    private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(10);
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);
    private static final Duration TIME_FOR_BILLS = Duration.ofSeconds(5);

    private final TurnSpec spec;
    private final Path file;
    private final Ledger ledger;
    private final Set<String> reached = new LinkedHashSet<>();
    private final Set<String> refused = new LinkedHashSet<>();
    private final Set<String> refusedRoutes = new LinkedHashSet<>();
    private ModelUsage seen;
    private ModelUsage billed = ModelUsage.NOTHING;
    private @Nullable Verdict stop;
    private final Set<String> unpriced = new LinkedHashSet<>();
    private final ModelFaultTracker faults;
    private long answers;
    private long beatAt = System.nanoTime();
    private ModelUsage toldSpent = ModelUsage.NOTHING;
    private long toldAnswers;
    private Traffic saved;
    private volatile long lastTrafficAt = System.nanoTime();
    private long stoppedAt = System.nanoTime();
    private volatile Consumer<Verdict> onStop = verdict -> {};

    /**
     * What is journalled.
     *
     * @param unpriced the models whose price is not known
     */
    public record Traffic(
            List<String> reached,
            List<String> refused,
            List<String> refusedRoutes,
            ModelUsage spent,
            @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> unpriced,
            @Nullable Verdict stop,
            ModelFaultTracker.@Nullable Faults faults) {
        public ModelFaultTracker.Faults knownFaults() {
            return requireNonNullElse(faults, ModelFaultTracker.Faults.NONE);
        }

        public List<String> warnings() {
            return unpriced.stream()
                    .map(
                            model -> "the list prices of " + ListPrices.KNOWN.date() + " lack "
                                    + (model.isEmpty() ? "the model" : model)
                                    + ", so its cost is an estimate at the provider's dearest rates; add it under `prices` in config.yaml")
                    .toList();
        }
    }

    public TrafficRecorderAndLimiter(TurnSpec spec, Path file, Path ledger) throws IOException {
        this.spec = spec;
        this.file = file;
        this.ledger = new Ledger(ledger);
        saved = Journal.read(file, Traffic.class)
                .orElse(new Traffic(
                        List.of(),
                        List.of(),
                        List.of(),
                        ModelUsage.NOTHING,
                        List.of(),
                        null,
                        ModelFaultTracker.Faults.NONE));
        reached.addAll(saved.reached());
        refused.addAll(saved.refused());
        refusedRoutes.addAll(saved.refusedRoutes());
        seen = higher(saved.spent(), this.ledger.total().usage());
        stop = saved.stop();
        unpriced.addAll(saved.unpriced());
        faults = new ModelFaultTracker(spec.agent(), saved.knownFaults());
    }

    /** Runs on the event loop, before the agent can make another request. */
    public void onStop(Consumer<Verdict> action) {
        onStop = action;
    }

    public synchronized Traffic current() {
        return new Traffic(
                List.copyOf(reached),
                List.copyOf(refused),
                List.copyOf(refusedRoutes),
                higher(seen, billed),
                List.copyOf(unpriced),
                stop,
                faults.current());
    }

    /** The gateway misses what a crash cuts off, and the ledger what a full disk refuses. Neither counts too much. */
    private static ModelUsage higher(ModelUsage seen, ModelUsage billed) {
        if (count(billed) >= count(seen)) {
            return billed;
        }
        return billed.estimated() ? seen.plus(Ledger.UNREPORTED) : seen;
    }

    private static long count(ModelUsage usage) {
        return usage.tokens() == null
                ? -1
                : usage.tokens().input() + usage.tokens().output();
    }

    /** Takes the cost from the ledger, once the gateway has closed. A call that stays open makes it an estimate. */
    public void settle() throws IOException, InterruptedException {
        long began = System.nanoTime();
        Ledger.Total total = ledger.total();
        while (!total.settled() && System.nanoTime() - began < TIME_FOR_BILLS.toNanos()) {
            Thread.sleep(20);
            total = ledger.total();
        }
        if (!total.settled()) {
            ledger.close();
        }
        synchronized (this) {
            billed = total.settled() ? total.usage() : total.usage().plus(Ledger.UNREPORTED);
        }
    }

    /** Journals what has been seen. */
    public void save() throws IOException {
        Traffic now = current();
        if (!now.equals(saved)) {
            Journal.write(file, now);
            saved = now;
        }
    }

    /** Tells the observer what is new since the last call. */
    public void tell(TurnObserver observer) {
        ModelUsage spentNow;
        long answersNow;
        synchronized (this) {
            spentNow = higher(seen, billed);
            answersNow = answers;
        }
        if (!spentNow.equals(toldSpent)) {
            toldSpent = spentNow;
            observer.spent(spentNow);
        }
        if (answersNow != toldAnswers) {
            toldAnswers = answersNow;
            observer.modelAnswered();
        }
    }

    /** Notes that a server still serves the agent, in the time of the journal's file. */
    public void heartbeat() throws IOException {
        if (spec.agent().gateway() != null && System.nanoTime() - beatAt > HEARTBEAT.toNanos()) {
            beatAt = System.nanoTime();
            if (Files.exists(file)) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            } else {
                Journal.write(file, saved);
            }
        }
    }

    /** For an agent that an earlier server started at this time. */
    public void adopted(Instant startedAt) throws IOException {
        if (spec.agent().gateway() != null) {
            Instant seen = Collections.max(
                    List.of(startedAt, Instant.ofEpochMilli(file.toFile().lastModified())));
            synchronized (this) {
                faults.absent(seen, Instant.now());
            }
            save();
        }
    }

    /** The reason to end the agent, once it has had a moment to leave by itself, which keeps its conversation whole. */
    public synchronized Optional<Verdict> dueStop() {
        return Optional.ofNullable(stop)
                .filter(verdict -> verdict.ending() == Ending.OVER_BUDGET
                        || spec.agent().format() == StreamFormat.TEXT
                        || System.nanoTime() - stoppedAt > TIME_TO_LEAVE.toNanos());
    }

    public Duration silence() {
        return Duration.ofNanos(System.nanoTime() - lastTrafficAt);
    }

    @Override
    public synchronized void hostReached(String host) {
        if (reached.size() < MOST_HOSTS) {
            reached.add(host);
        }
    }

    @Override
    public synchronized void hostRefused(String host) {
        if (refused.size() < MOST_HOSTS) {
            refused.add(host);
        }
    }

    @Override
    public synchronized void routeRefused(String route) {
        if (refusedRoutes.size() < MOST_ROUTES) {
            refusedRoutes.add(route);
        }
    }

    @Override
    public void modelTraffic() {
        lastTrafficAt = System.nanoTime();
    }

    @Override
    public synchronized void modelAnswered(ModelCallPurpose call) {
        if (faults.answered(call)) {
            answers++;
        }
    }

    @Override
    public synchronized void used(ModelUsage added) {
        seen = seen.plus(added);
        Double most = spec.budget().maxCostUsd();
        double total = requireNonNullElse(spec.spent().costUsd(), 0.0) + requireNonNullElse(seen.costUsd(), 0.0);
        if (most != null && total > most) {
            stop(Verdict.of(
                    Ending.OVER_BUDGET,
                    "the agent spent " + AmountFormat.dollars(total) + " of a cost limit of "
                            + AmountFormat.dollars(most)));
        }
    }

    @Override
    public synchronized void priceUnknown(String model) {
        if (unpriced.size() < MOST_ROUTES) {
            unpriced.add(model);
        }
    }

    @Override
    public synchronized boolean modelFailed(ModelCallPurpose call, ModelFault fault) {
        ModelFaultTracker.Reaction reaction = faults.failed(call, fault, Instant.now());
        if (reaction instanceof ModelFaultTracker.Reaction.Stop end) {
            stop(end.verdict());
        }
        return !(reaction instanceof ModelFaultTracker.Reaction.PassOn);
    }

    private void stop(Verdict verdict) {
        if (stop == null) {
            stop = verdict;
            stoppedAt = System.nanoTime();
            onStop.accept(verdict);
        }
    }
}
