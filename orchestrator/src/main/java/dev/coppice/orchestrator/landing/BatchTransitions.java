package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.LandingBatch.Entry;
import dev.coppice.orchestrator.task.LandingBatch.Stage;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SavedWork;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stored changes of the landing queue. An entry's review is its attempt's too, which keeps replies off it. */
final class BatchTransitions {
    private static final int MOST_REPORTED = 20;

    private BatchTransitions() {}

    static ReviewJson waiting(String target) {
        return ReviewJson.of(ReviewState.WORKING, "merging", target);
    }

    static LandingBatch open(
            TaskTransaction transaction, String repo, AcceptRequest options, boolean unattended, List<Entry> entries) {
        for (Entry entry : entries) {
            Task task = transaction.task(entry.attempt().task());
            task.requireIdle(task.attempt(entry.attempt()), "try again");
            if (holding(transaction, entry.attempt()).isPresent()) {
                throw Refusal.badInput(
                        entry.attempt() + " is in the landing queue already; wait for that, or cancel it");
            }
            ReviewRecorder.record(transaction, entry.attempt(), entry.review(), null, null);
            if (unattended) {
                transaction.tables().pendingPullRequests().remove(task.id());
            }
        }
        LandingBatch batch =
                new LandingBatch(transaction.tables().batches().reserve(), repo, options, unattended, entries, 0, null);
        transaction.tables().batches().save(batch);
        transaction.queueChanged();
        return batch;
    }

    private static Optional<LandingBatch> holding(TaskTransaction transaction, AttemptId attempt) {
        return transaction.tables().batches().open().stream()
                .filter(batch -> batch.entry(attempt)
                        .filter(entry -> !entry.is(Stage.ENDED))
                        .isPresent())
                .findFirst();
    }

    static void update(TaskTransaction transaction, long id, UnaryOperator<LandingBatch> change) {
        transaction
                .tables()
                .batches()
                .find(id)
                .map(change)
                .ifPresent(transaction.tables().batches()::save);
    }

    /** Does nothing to an entry that has ended, as by a cancel. */
    static void move(
            TaskTransaction transaction,
            long id,
            AttemptId attempt,
            UnaryOperator<Entry> change,
            @Nullable LandingJson landing) {
        LandingBatch before = transaction.tables().batches().find(id).orElseThrow();
        if (before.entry(attempt).orElseThrow().is(Stage.ENDED)) {
            return;
        }
        Entry entry = change.apply(before.entry(attempt).orElseThrow());
        LandingBatch batch = before.with(entry);
        transaction.tables().batches().save(batch);
        Task task = transaction.task(attempt.task());
        LandingTarget target = entry.is(Stage.WAITING)
                ? null
                : target(
                        task,
                        task.attempt(attempt),
                        entry.target(),
                        entry.review().landed() && batch.options().into() != null);
        ReviewRecorder.record(transaction, attempt, entry.review(), target, landing);
        if (batch.ended() && !batch.plain()) {
            transaction.publish(
                    batch.unattended()
                            ? new TaskEvent.Published(attempt.task())
                            : new TaskEvent.BatchEnded(report(view(batch))));
        }
        transaction.queueChanged();
    }

    /** {@code served} if it has landed on a branch that the user named. */
    static LandingTarget target(Task task, Attempt attempt, String branch, boolean served) {
        SavedWork work = attempt.findings().work();
        return new LandingTarget(
                branch,
                served && work != null ? work.commit() : null,
                task.chosenTarget(attempt).map(LandingTarget::handed).orElse(null));
    }

    /** A repair that is done waits for its evidence, which has come if {@code taskEnded}. */
    static void afterRepair(TaskTransaction transaction, long taskId, boolean taskEnded) {
        for (LandingBatch batch : transaction.tables().batches().open()) {
            for (Entry entry : batch.in(Stage.REPAIRING)) {
                if (entry.attempt().task() == taskId) {
                    Attempt attempt = transaction.tables().attempts().get(entry.attempt());
                    boolean done = attempt.is(StateName.DONE)
                            && attempt.turn().number() > entry.turn()
                            && attempt.askedAs(TurnKind.MERGE);
                    if (done && taskEnded) {
                        String tip = requireNonNull(attempt.findings().work()).commit();
                        move(
                                transaction,
                                batch.id(),
                                attempt.id(),
                                same -> same.repaired(tip, attempt.turn().number(), waiting(entry.target())),
                                null);
                    } else if (!done && attempt.ended()) {
                        move(
                                transaction,
                                batch.id(),
                                attempt.id(),
                                same -> same.in(Stage.ENDED, failedRepair(entry, attempt)),
                                null);
                    }
                }
            }
        }
    }

    private static ReviewJson failedRepair(Entry entry, Attempt attempt) {
        String how = attempt.turn().number() == entry.turn()
                ? "was cancelled"
                : !attempt.askedAs(TurnKind.MERGE)
                        ? "was followed by a turn of yours; read the result, then accept it again"
                        : "ended as " + attempt.state().name() + " ("
                                + attempt.state().reason() + ")";
        ReviewJson first = entry.review();
        return ReviewJson.failure(
                ReviewState.BLOCKED,
                UserMessage.of(attempt.id() + " did not land, as its repair " + how),
                entry.target(),
                first.conflicts(),
                first.output());
    }

    static LandingBatchJson view(LandingBatch batch) {
        return new LandingBatchJson(
                Long.toString(batch.id()),
                batch.ended(),
                batch.checks(),
                batch.entries().stream().map(BatchTransitions::view).toList());
    }

    private static LandingBatchJson.Result view(Entry entry) {
        boolean withAgent = entry.is(Stage.TO_REPAIR) || entry.is(Stage.REPAIRING);
        String cause = entry.review().is(ReviewState.CONFLICT) ? "a conflict" : "a failed check";
        return new LandingBatchJson.Result(
                entry.attempt().toString(),
                entry.repairs(),
                withAgent
                        ? ReviewJson.of(ReviewState.WORKING, "going back to its agent for " + cause, entry.target())
                        : entry.review());
    }

    /** What went wrong comes first, since channels cut the end. */
    private static String report(LandingBatchJson batch) {
        return batch.results().stream()
                .sorted(Comparator.comparing((LandingBatchJson.Result result) ->
                                result.review().landed())
                        .thenComparing(result -> result.repairs() == 0))
                .limit(MOST_REPORTED)
                .map(result -> TerminalText.line(result.review().message(), 300))
                .collect(Collectors.joining("\n", batch.summary() + ".\n", ""));
    }
}
