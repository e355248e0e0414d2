package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Hold;
import dev.coppice.orchestrator.task.Turn;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Has attempts wait out an outage, tells the user of one that lasts, and fails them once {@code outageWait} is over. */
final class ProviderOutagePolicy {
    private static final Duration FIRST_WAIT = Duration.ofSeconds(5);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
    private static final Duration NOTICE_AFTER = Duration.ofMinutes(5);

    private ProviderOutagePolicy() {}

    /** Empty if the attempt has waited long enough. */
    static Optional<WaitCause> learn(TaskTransaction transaction, Attempt attempt, Verdict verdict, Duration patience) {
        Instant now = transaction.now();
        List<Instant> ends = outageEnds(attempt, now);
        Instant retryAt = now.plus(pause(ends.size()));
        String reason = String.valueOf(verdict.reason());
        // The hold of its earlier failures is gone if others have been served since, and then the fault is its own.
        boolean alone = ends.size() > 1
                && transaction
                        .tables()
                        .holds()
                        .find(WaitKind.OUTAGE, Hold.Scope.ofProvider(attempt.choice()))
                        .isEmpty();
        if (verdict.resumeAt() == null && !alone) {
            Hold hold = extended(transaction, attempt, reason, patience);
            if (!hold.since().plus(patience).isAfter(now)) {
                failAll(transaction, hold, failure(verdict, patience));
                return Optional.empty();
            }
            transaction.tables().holds().save(hold);
            reason = hold.reason();
        }
        return awake(ends).compareTo(patience) >= 0
                ? Optional.empty()
                : Optional.of(new WaitCause.Outage(reason, retryAt));
    }

    private static Hold extended(TaskTransaction transaction, Attempt attempt, String cause, Duration patience) {
        Instant now = transaction.now();
        Hold.Scope scope = Hold.Scope.ofProvider(attempt.choice());
        // One probe may have lasted through a laptop's sleep.
        Optional<Hold> held = transaction
                .tables()
                .holds()
                .find(WaitKind.OUTAGE, scope)
                .filter(hold ->
                        hold.until().plus(HoldEnforcer.STALE.multipliedBy(3)).isAfter(now));
        Instant since = held.map(Hold::since).orElse(now);
        int hits = held.map(hold -> hold.hits() + (hold.isDue(now) ? 1 : 0)).orElse(1);
        Instant deadline = since.plus(patience);
        return new Hold(
                WaitKind.OUTAGE,
                scope,
                since,
                Collections.min(List.of(now.plus(pause(hits)), deadline)),
                hits,
                cause + "; Coppice keeps trying until " + HoldEnforcer.localTime(transaction, deadline),
                held.filter(Hold::announced).isPresent());
    }

    private static void failAll(TaskTransaction transaction, Hold hold, String reason) {
        transaction.tables().holds().remove(hold);
        List<Attempt> waiting = HoldEnforcer.waitingOn(transaction, hold);
        // Failing one may cancel another, which follows it.
        waiting.stream()
                .map(attempt -> transaction.tables().attempts().get(attempt.id()))
                .filter(attempt -> !attempt.ended())
                .forEach(attempt -> transaction.save(AttemptTransitions.giveUp(attempt, reason, transaction.now())));
    }

    static String failure(Verdict verdict, Duration patience) {
        return verdict.reason() + "; that lasted " + AmountFormat.duration(patience)
                + " (outageWait), so retry or reply once it is over";
    }

    static void announceLasting(TaskTransaction transaction, Duration patience) {
        Duration delay = Collections.min(List.of(NOTICE_AFTER, patience.dividedBy(2)));
        for (Hold hold : transaction.tables().holds().all()) {
            if (hold.kind() == WaitKind.OUTAGE
                    && !hold.announced()
                    && !hold.since().plus(delay).isAfter(transaction.now())) {
                HoldEnforcer.waitingOn(transaction, hold).stream()
                        .findFirst()
                        .ifPresent(attempt -> HoldEnforcer.announce(transaction, hold, attempt, hold.reason()));
            }
        }
    }

    /** When each of its latest turns was cut short by an outage, the one that ends now included. */
    private static List<Instant> outageEnds(Attempt attempt, Instant now) {
        List<Instant> ends = new ArrayList<>();
        for (Turn turn : attempt.sinceUser()) {
            if (turn.endedAs(Ending.OUTAGE) && turn.endedAt() != null) {
                ends.add(turn.endedAt());
            } else if (turn.endedAt() != null && !turn.endedAs(Ending.NOT_RESUMED)) {
                ends.clear();
            }
        }
        ends.add(now);
        return ends;
    }

    /** The time from the first to the last, in which a long pause counts as a short one. */
    private static Duration awake(List<Instant> times) {
        return IntStream.range(1, times.size())
                .mapToObj(index -> Collections.min(
                        List.of(Duration.between(times.get(index - 1), times.get(index)), HoldEnforcer.STALE)))
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** Half as long again with each try. */
    private static Duration pause(int tries) {
        return Duration.ofMillis(
                (long) Math.min(FIRST_WAIT.toMillis() * Math.pow(1.5, tries - 1.0), (double) LONGEST_WAIT.toMillis()));
    }
}
