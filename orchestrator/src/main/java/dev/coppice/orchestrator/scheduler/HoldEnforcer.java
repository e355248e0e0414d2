package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.HoldTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Hold;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Keeps held attempts from starting, lets one at a time probe a provider that is due, and lets all go once it serves. */
public final class HoldEnforcer implements TaskEventHandler {
    /** A hold that nobody has probed for this long, as in a laptop's sleep, says nothing of the provider now. */
    static final Duration STALE = Duration.ofMinutes(10);
    /** From this try on, a task that has not begun probes every other time, in case only the others' own requests fail. */
    private static final int TRIES_BEFORE_NEW_TASKS = 3;

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE HH:mm z", Locale.ENGLISH);

    /** A retry or a reply says that the user has mended what was refused, and a new task that they may have. */
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.Reopened reopened) {
            List<Attempt> attempts = transaction.tables().attempts().of(reopened.task());
            lift(
                    transaction,
                    hold -> hold.kind() == WaitKind.REFUSAL
                            && attempts.stream()
                                    .anyMatch(attempt ->
                                            !attempt.ended() && hold.scope().covers(attempt.choice())));
        } else if (event instanceof TaskEvent.Submitted) {
            makeDue(transaction, hold -> hold.kind() == WaitKind.REFUSAL);
        }
    }

    static void apply(TaskTransaction transaction) {
        transaction.tables().holds().all().forEach(hold -> apply(transaction, hold));
    }

    private static void apply(TaskTransaction transaction, Hold hold) {
        Instant now = transaction.now();
        if (hold.isDue(now) && hold.kind() == WaitKind.USAGE_LIMIT) {
            return;
        }
        List<Attempt> queued = new ArrayList<>(covered(transaction, hold, StateName.QUEUED));
        if (hold.isDue(now)
                && transaction.tables().attempts().in(StateName.RUNNING, hold.scope()::covers).stream()
                        .noneMatch(attempt -> isProbe(attempt, hold))) {
            Optional<Attempt> probe = probe(transaction, hold, queued);
            // A refusal holds for the tasks that are still being added, too.
            if ((probe.isEmpty() && hold.kind() == WaitKind.OUTAGE)
                    || hold.until().plus(STALE).isBefore(now)) {
                lift(transaction, hold::equals);
                return;
            }
            if (probe.isPresent() && !queued.remove(probe.get())) {
                transaction.save(AttemptTransitions.wake(probe.get()));
            }
        }
        queued.forEach(attempt -> transaction.save(AttemptTransitions.await(attempt, hold.cause(), false, now)));
        if (hold.kind() == WaitKind.REFUSAL && !queued.isEmpty()) {
            announce(transaction, hold, queued.get(0), hold.reason());
        }
    }

    /** The one that was tried longest ago. */
    private static Optional<Attempt> probe(TaskTransaction transaction, Hold hold, List<Attempt> queued) {
        Instant untried = hold.hits() >= TRIES_BEFORE_NEW_TASKS && hold.hits() % 2 == 1 ? Instant.MIN : Instant.MAX;
        return Stream.concat(queued.stream(), waitingOn(transaction, hold).stream())
                .min(Comparator.comparing(attempt -> attempt.turns().stream()
                        .flatMap(turn -> Stream.ofNullable(turn.endedAt()))
                        .max(Comparator.naturalOrder())
                        .orElse(untried)));
    }

    /** Whether its running turn began once the hold was due. */
    static boolean isProbe(Attempt attempt, Hold hold) {
        return attempt.turn().startedAt() == null || !attempt.turn().startedAt().isBefore(hold.until());
    }

    /** Leaves out any with a sandbox, which must be collected whatever holds. */
    static List<Attempt> covered(TaskTransaction transaction, Hold hold, StateName state) {
        return transaction.tables().attempts().in(state, hold.scope()::covers).stream()
                .filter(attempt -> !attempt.launched())
                .toList();
    }

    static List<Attempt> waitingOn(TaskTransaction transaction, Hold hold) {
        return covered(transaction, hold, StateName.WAITING).stream()
                .filter(attempt -> attempt.state() instanceof AttemptState.Waiting waiting
                        && waiting.cause().kind() == hold.kind())
                .toList();
    }

    /** Tells the user of a hold once. */
    static void announce(TaskTransaction transaction, Hold hold, Attempt held, String text) {
        if (!hold.announced()) {
            transaction.tables().holds().save(hold.asAnnounced());
            transaction.publish(new TaskEvent.HeldBack(held.id().task(), text));
        }
    }

    /** Whether an answer to this agent ends the hold. A usage limit may be for one model, and ends by the clock. */
    static boolean endsWithAnswer(Hold hold, ChosenAgentAndModel choice) {
        return hold.kind() != WaitKind.USAGE_LIMIT && hold.scope().covers(choice);
    }

    /** An attempt that has a time of its own keeps to it, since it may be the only one that fails. */
    static void lift(TaskTransaction transaction, Predicate<Hold> chosen) {
        for (Hold hold :
                transaction.tables().holds().all().stream().filter(chosen).toList()) {
            transaction.tables().holds().remove(hold);
            waitingOn(transaction, hold).stream()
                    .filter(attempt -> attempt.state().wakeAt() == null)
                    .forEach(attempt -> transaction.save(AttemptTransitions.wake(attempt)));
        }
    }

    static void makeAllDue(TaskTransaction transaction) {
        lift(transaction, hold -> hold.kind() == WaitKind.REFUSAL);
        makeDue(transaction, hold -> true);
    }

    private static void makeDue(TaskTransaction transaction, Predicate<Hold> chosen) {
        HoldTable holds = transaction.tables().holds();
        holds.all().stream()
                .filter(chosen)
                .filter(hold -> !hold.isDue(transaction.now()))
                .forEach(hold -> holds.save(hold.dueAt(transaction.now())));
    }

    static String localTime(TaskTransaction transaction, Instant time) {
        return TIME.format(time.atZone(transaction.localNow().getZone()));
    }
}
