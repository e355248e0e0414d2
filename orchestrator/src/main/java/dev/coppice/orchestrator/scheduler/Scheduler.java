package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.orchestrator.task.WaitCause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Gives this machine's slots to the work of its queues: by priority, then to what is under way, then by age. Every call blocks. */
public final class Scheduler {
    private static final Comparator<WorkQueue.Candidate> ORDER = Comparator.comparingInt(WorkQueue.Candidate::priority)
            .reversed()
            .thenComparing(candidate -> !candidate.underWay())
            .thenComparingLong(candidate -> candidate.id().task());

    private final TaskStore store;
    private final Admission admission;
    private final List<WorkQueue> queues;

    /** Work that is marked as running. */
    public record Claim(WorkQueue queue, AttemptId id) {}

    public Scheduler(TaskStore store, Admission admission, List<WorkQueue> queues) {
        this.store = store;
        this.admission = admission;
        this.queues = queues;
    }

    /** What an earlier server left running. */
    List<Claim> running() {
        return store.read(tables -> queues.stream()
                .flatMap(queue -> queue.running(tables).stream().map(id -> new Claim(queue, id)))
                .toList());
    }

    /** Says whether anything is queued for this machine afterwards. */
    public boolean refresh() {
        return store.change(transaction -> {
            queues.forEach(queue -> queue.refresh(transaction));
            return transaction.tables().attempts().anyQueuedHere();
        });
    }

    /** Marks as running all that the caps allow. {@code sandboxProblem} is why no sandbox can start, if so. */
    public List<Claim> claim(Config config, Optional<String> sandboxProblem) {
        return store.change(transaction -> {
            List<Claim> claimed = new ArrayList<>();
            queues.forEach(queue ->
                    queue.startWithoutSlot(transaction, config).forEach(id -> claimed.add(new Claim(queue, id))));
            while (true) {
                Optional<Claim> next =
                        next(transaction, config, admission.decideHere(transaction, config, sandboxProblem));
                if (next.isEmpty()) {
                    admission
                            .needsUser()
                            .filter(reason -> transaction.tables().tasks().count(TaskStatus.RUNNING) == 0)
                            .ifPresent(reason -> transaction.publish(new TaskEvent.QueueStopped(reason)));
                    return claimed;
                }
                next.get().queue().start(transaction, next.get().id());
                claimed.add(next.get());
            }
        });
    }

    private Optional<Claim> next(TaskTransaction transaction, Config config, Admission.Admitted admitted) {
        if (admitted == Admission.Admitted.NOTHING
                || queues.stream()
                                .mapToInt(queue -> queue.slotsInUse(transaction.tables()))
                                .sum()
                        >= config.parallel()) {
            return Optional.empty();
        }
        return queues.stream()
                .flatMap(queue -> queue
                        .next(transaction, config, admitted == Admission.Admitted.ALL)
                        .map(candidate -> Map.entry(queue, candidate))
                        .stream())
                .min(Map.Entry.comparingByValue(ORDER))
                .map(first -> new Claim(first.getKey(), first.getValue().id()));
    }

    Map<AttemptId, String> stopReasons() {
        Map<AttemptId, String> reasons = new HashMap<>();
        queues.forEach(queue -> reasons.putAll(store.read(queue::stopReasons)));
        return reasons;
    }

    /** Tries again at once what waits for any of these variables. */
    public void keysArrived(Set<String> variables) {
        store.apply(transaction -> wake(
                transaction,
                cause -> cause instanceof WaitCause.MissingKey missing
                        && !Collections.disjoint(missing.variables(), variables)));
    }

    void wake(TaskTransaction transaction, Predicate<WaitCause> causes) {
        queues.forEach(queue -> queue.wake(transaction, causes));
    }
}
