package dev.coppice.orchestrator.queue;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Contender;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.spec.Work;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Records the course of a loop. Every call blocks, and is made by the attempt that steers it. */
public final class LoopBook {
    public static final String TIME_IS_UP = "the loop's total time is up";

    private final Ledger ledger;

    public LoopBook(Ledger ledger) {
        this.ledger = ledger;
    }

    public Instant now() {
        return ledger.now().toInstant();
    }

    public Task baseline(long id, double value) {
        return ledger.change(transaction -> save(transaction, id, new Loop(value, null, Map.of()), List.of()));
    }

    public Task examined(Attempt attempt, Experiment experiment) {
        long id = attempt.id().task();
        return ledger.change(transaction -> save(
                transaction,
                id,
                requireNonNull(transaction.task(id).loop())
                        .with(Map.of(attempt.id().number(), experiment)),
                List.of(attempt)));
    }

    /** {@code kept} is the loop's branch, if the round has added to it. */
    public Task decided(
            long id, Map<Integer, Experiment> experiments, @Nullable Work kept, @Nullable CheckResult check) {
        return ledger.change(transaction -> {
            Task task = transaction.task(id);
            Loop loop = requireNonNull(task.loop()).with(experiments);
            return kept == null
                    ? save(transaction, id, loop, List.of())
                    : save(
                            transaction,
                            id,
                            loop.at(kept.commit()),
                            List.of(task.attempts().get(0).kept(kept, check)));
        });
    }

    /** Queues the next round's attempts, and waits for them. */
    public void beginRound(long id, String base) {
        ledger.apply(transaction -> {
            Task task = transaction.task(id);
            Loop loop = requireNonNull(task.loop());
            List<Attempt> fresh = new ArrayList<>();
            Map<Integer, Experiment> experiments = new TreeMap<>();
            for (Contender contender : requireNonNull(task.options().goal()).contenders()) {
                int number = task.attempts().size() + fresh.size() + 1;
                fresh.add(Attempt.queued(new AttemptId(id, number), contender, false));
                experiments.put(number, new Experiment(loop.round() + 1, base, null, null, null));
            }
            rest(
                    transaction,
                    task.attempts().get(0).cancelRequested()
                            ? task
                            : save(transaction, id, loop.with(experiments), fresh));
        });
    }

    /** Goes back to waiting for the round. */
    public void awaitRound(long id) {
        ledger.apply(transaction -> rest(transaction, cutShortIfOverdue(transaction, transaction.task(id))));
    }

    /** Wakes any attempt. A loop's total time takes effect here, as the loop may get no turn while its round runs. */
    static void wake(Transaction transaction, Attempt attempt) {
        cutShortIfOverdue(transaction, transaction.save(attempt.wake()));
    }

    public void end(long id, Verdict verdict, @Nullable String output) {
        ledger.apply(transaction -> {
            Task task = transaction.task(id);
            Attempt own = task.attempts().get(0);
            Findings findings =
                    Findings.ofError(output).with(null, own.findings().check());
            AttemptResult result = new AttemptResult(verdict, Phase.CHECK, Duration.ZERO, findings);
            transaction.save(own.finish(result, task.options(), transaction.now(), transaction.now()));
        });
    }

    private static void rest(Transaction transaction, Task task) {
        Attempt own = task.attempts().get(0);
        String round = "round " + requireNonNull(task.loop()).round() + " of "
                + requireNonNull(task.options().goal()).rounds();
        boolean ending =
                task.attempts().stream().skip(1).allMatch(other -> other.state().ended() || other.cancelRequested());
        Attempt waiting = own.await(round, ending ? null : task.deadline(), List.of(), false);
        transaction.save(
                own.cancelRequested()
                        ? waiting.cancel(Attempt.CANCELLED, transaction.now())
                        : task.experimentsHaveEnded() ? waiting.wake() : waiting);
    }

    private static Task cutShortIfOverdue(Transaction transaction, Task task) {
        if (!task.isOverdue(transaction.now()) || task.experimentsHaveEnded()) {
            return task;
        }
        return transaction.save(
                task.id(),
                task.attempts().stream()
                        .skip(1)
                        .filter(attempt -> !attempt.state().ended())
                        .map(attempt -> attempt.cancel(TIME_IS_UP, transaction.now()))
                        .toList());
    }

    private static Task save(Transaction transaction, long id, Loop loop, List<Attempt> attempts) {
        transaction.tables().tasks().setLoop(id, loop);
        return transaction.save(id, attempts);
    }
}
