package dev.coppice.worker.egress;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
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
import java.util.concurrent.CompletionStage;

/** Records what the gateway and proxy see of one turn. A cost over the limit, or a hopeless fault, asks for the agent's end. */
public final class TurnTrafficMonitor implements EgressEventListener {
    private static final int MOST_HOSTS = 200;
    private static final int MOST_ROUTES = 50;
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);

    private final TurnSpec spec;
    private final Path file;
    private final Set<String> reached = new LinkedHashSet<>();
    private final Set<String> refused = new LinkedHashSet<>();
    private final Set<String> refusedRoutes = new LinkedHashSet<>();
    private final TurnCostCounter cost;
    private final AgentStopRequest stop;
    private final Set<String> unpriced = new LinkedHashSet<>();
    private final ModelFaultTracker faults;
    private long answers;
    private long beatAt = System.nanoTime();
    private ModelUsage toldSpent = ModelUsage.NOTHING;
    private long toldAnswers;
    private RecordedTraffic saved;
    private volatile long lastTrafficAt = System.nanoTime();

    public TurnTrafficMonitor(TurnSpec spec, Path file, Path ledger) throws IOException {
        this.spec = spec;
        this.file = file;
        saved = Journal.read(file, RecordedTraffic.class).orElse(RecordedTraffic.NONE);
        reached.addAll(saved.reached());
        refused.addAll(saved.refused());
        refusedRoutes.addAll(saved.refusedRoutes());
        cost = new TurnCostCounter(new Ledger(ledger), saved.spent());
        stop = new AgentStopRequest(spec.agent().format(), saved.stop());
        unpriced.addAll(saved.unpriced());
        faults = new ModelFaultTracker(spec.agent(), saved.knownFaults());
    }

    /** Why the agent is to end. It completes on the event loop, before the agent can make another request. */
    public CompletionStage<String> stopReason() {
        return stop.requested().thenApply(verdict -> String.valueOf(verdict.reason()));
    }

    public synchronized RecordedTraffic current() {
        return new RecordedTraffic(
                List.copyOf(reached),
                List.copyOf(refused),
                List.copyOf(refusedRoutes),
                cost.total(),
                List.copyOf(unpriced),
                stop.reason(),
                faults.current());
    }

    /** Waits a few seconds at most for the last bills, once the gateway has closed. */
    public void settle() throws IOException, InterruptedException {
        cost.settle();
    }

    /** Journals what has been seen. */
    public void save() throws IOException {
        RecordedTraffic now = current();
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
            spentNow = cost.total();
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

    public Optional<Verdict> dueStop() {
        return stop.due();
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
    public synchronized void modelAnswered(RequestedModelAndTools call) {
        if (faults.answered(call)) {
            answers++;
        }
    }

    @Override
    public synchronized void used(ModelUsage added) {
        ModelUsage seen = cost.add(added);
        Double most = spec.budget().maxCostUsd();
        double total = requireNonNullElse(spec.spent().costUsd(), 0.0) + requireNonNullElse(seen.costUsd(), 0.0);
        if (most != null && total > most) {
            stop.request(Verdict.of(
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
    public synchronized boolean modelFailed(RequestedModelAndTools call, ModelFault fault) {
        ModelFaultTracker.Reaction reaction = faults.failed(call, fault, Instant.now());
        if (reaction instanceof ModelFaultTracker.Reaction.Stop end) {
            stop.request(end.verdict());
        }
        return !(reaction instanceof ModelFaultTracker.Reaction.PassOn);
    }
}
