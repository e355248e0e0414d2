package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.api.QueueJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.CacheUsage;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What a user does to the queue as a whole. Every call blocks. */
public final class QueueControls {
    private final TaskStore store;
    private final Scheduler scheduler;
    private final Admission admission;
    private final ConfigLoader settings;
    private final TaskSecretStore secretStore;
    private final Supplier<CacheUsage> caches;

    public QueueControls(
            TaskStore store,
            Scheduler scheduler,
            Admission admission,
            ConfigLoader settings,
            TaskSecretStore secretStore,
            Supplier<CacheUsage> caches) {
        this.secretStore = secretStore;
        this.store = store;
        this.scheduler = scheduler;
        this.admission = admission;
        this.settings = settings;
        this.caches = caches;
    }

    public QueueJson queue() {
        CacheUsage cached = caches.get();
        return store.read(tables -> new QueueJson(
                Admission.isPaused(tables),
                admission.reason(null).orElse(null),
                tables.attempts().count(StateName.RUNNING),
                tables.attempts().count(StateName.QUEUED),
                tables.attempts().count(StateName.WAITING),
                admission.spentOn(tables, store.now().toLocalDate()),
                tables.disk().bytes() + cached.bytes(),
                admission.freeBytes(),
                cached.trees()));
    }

    /** What runs goes on to its end. */
    public QueueJson pause() {
        return change(Admission::pause);
    }

    /** With no pause or daily cap to lift, it tries at once whatever waits. What was refused takes its key from {@code environment}. */
    public QueueJson resume(Map<String, String> environment) {
        if (store.change(transaction -> admission.resume(transaction, settings.current()))) {
            return change(transaction -> {});
        }
        List<Attempt> refused = environment.isEmpty() ? List.of() : store.read(QueueControls::refused);
        secretStore.offerKey(
                refused.stream().map(attempt -> attempt.id().task()).collect(Collectors.toSet()), environment);
        return change(transaction -> {
            if (!refused.isEmpty()) {
                refused(transaction.tables())
                        .forEach(attempt ->
                                transaction.save(attempt.with(attempt.choice().withAnyKey())));
            }
            HoldEnforcer.makeAllDue(transaction);
            scheduler.wake(transaction, cause -> !(cause instanceof WaitCause.Round));
        });
    }

    private static List<Attempt> refused(Tables tables) {
        return tables.attempts().in(StateName.WAITING).stream()
                .filter(attempt -> attempt.state() instanceof AttemptState.Waiting waiting
                        && waiting.cause() instanceof WaitCause.Refused)
                .toList();
    }

    private QueueJson change(Consumer<TaskTransaction> change) {
        store.apply(transaction -> {
            change.accept(transaction);
            admission.decide(transaction, settings.current());
            transaction.queueChanged();
        });
        return queue();
    }
}
