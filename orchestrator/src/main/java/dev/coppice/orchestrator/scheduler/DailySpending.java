package dev.coppice.orchestrator.scheduler;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.SpendingTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.TurnResult;
import java.time.LocalDate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What models have cost today, the running turns included. */
public final class DailySpending {
    private final Map<AttemptId, Double> running = new ConcurrentHashMap<>();

    /** What the attempt's running turn has cost so far. Does not block. */
    public void running(AttemptId id, double costUsd) {
        running.put(id, costUsd);
    }

    /** Zero if no turn of it runs. Does not block. */
    public double runningCost(AttemptId id) {
        return running.getOrDefault(id, 0.0);
    }

    double on(SpendingTable table, LocalDate day) {
        return table.spent(day)
                + running.values().stream().mapToDouble(Double::doubleValue).sum();
    }

    /** A result that says nothing of its own cost, as when its worker was lost, gets what the turn had reported. */
    TurnResult completed(Attempt attempt, TurnResult result) {
        Double reported = running.get(attempt.id());
        ModelUsage told = result.findings().spent();
        ModelUsage earlier = attempt.findings().spent();
        if (reported == null || reported <= 0 || !(told.equals(ModelUsage.NOTHING) || told.equals(earlier))) {
            return result;
        }
        return result.with(
                result.findings().withSpent(new ModelUsage(earlier.tokens(), costOf(attempt) + reported, true)));
    }

    /** Stores what an attempt has cost between two of its states. */
    void charge(TaskTransaction transaction, Attempt before, Attempt after) {
        charge(transaction, before.id(), costOf(after) - costOf(before));
    }

    /** Stores the cost of work that has ended, in place of what it reported while it ran. */
    public void charge(TaskTransaction transaction, AttemptId id, double cost) {
        if (cost > 0) {
            transaction.tables().spending().spend(transaction.localNow().toLocalDate(), cost);
        }
        running.remove(id);
    }

    private static double costOf(Attempt attempt) {
        return requireNonNullElse(attempt.findings().spent().costUsd(), 0.0);
    }
}
