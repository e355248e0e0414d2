package dev.coppice.orchestrator.scheduler;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.AttemptTable;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.WaitCause;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The turns that wait for a slot, on this machine or a worker: which is next, and its start. Every call blocks. */
public final class TurnWorkQueue implements WorkQueue {
    private final ConfigLoader settings;
    private final String bootId;

    public TurnWorkQueue(ConfigLoader settings, String bootId) {
        this.settings = settings;
        this.bootId = bootId;
    }

    /** Whether the machine has restarted since this attempt's turn was launched. */
    public boolean rebootedSince(Attempt attempt) {
        return !bootId.equals(requireNonNull(attempt.turn().launch()).bootId());
    }

    @Override
    public void refresh(TaskTransaction transaction) {
        transaction
                .tables()
                .attempts()
                .due(transaction.now())
                .forEach(attempt -> transaction.save(AttemptTransitions.wake(attempt)));
        HoldEnforcer.apply(transaction);
        ProviderOutagePolicy.announceLasting(transaction, settings.current().outageWait());
    }

    @Override
    public void wake(TaskTransaction transaction, Predicate<WaitCause> causes) {
        transaction.tables().attempts().in(StateName.WAITING).stream()
                .filter(attempt ->
                        attempt.state() instanceof AttemptState.Waiting waiting && causes.test(waiting.cause()))
                .forEach(attempt -> transaction.save(AttemptTransitions.wake(attempt)));
    }

    @Override
    public List<AttemptId> startWithoutSlot(TaskTransaction transaction, Config config) {
        List<AttemptId> ids = transaction.tables().attempts().toCollect().stream()
                .map(Attempt::id)
                .toList();
        ids.forEach(id -> start(transaction, id));
        return ids;
    }

    @Override
    public Optional<Candidate> next(TaskTransaction transaction, Config config, boolean newTasks) {
        return line(transaction, config, null, newTasks, 1).stream()
                .findFirst()
                .map(attempt -> new Candidate(
                        attempt.id(),
                        transaction.tables().tasks().priority(attempt.id().task()),
                        attempt.startedAt() != null));
    }

    /** The first attempts of a pool, or with null of this machine, that nothing holds, and whose agent is below its own cap. */
    public List<Attempt> line(
            TaskTransaction transaction, Config config, @Nullable String pool, boolean newTasks, int limit) {
        HoldEnforcer.apply(transaction);
        AttemptTable attempts = transaction.tables().attempts();
        Set<String> full = new HashSet<>();
        config.agents().forEach((name, agent) -> {
            if (agent.parallel() != null && attempts.running(name) >= agent.parallel()) {
                full.add(name);
            }
        });
        return attempts.next(pool, full, newTasks, limit);
    }

    @Override
    public void start(TaskTransaction transaction, AttemptId id) {
        transaction.save(
                AttemptTransitions.start(transaction.tables().attempts().get(id), bootId));
    }

    @Override
    public List<AttemptId> running(Tables tables) {
        return tables.attempts().runningHere();
    }

    @Override
    public int slotsInUse(Tables tables) {
        return running(tables).size();
    }

    @Override
    public Map<AttemptId, String> stopReasons(Tables tables) {
        return tables.attempts().stopping().stream()
                .collect(Collectors.toMap(
                        Attempt::id, attempt -> attempt.stopReason().orElseThrow()));
    }
}
