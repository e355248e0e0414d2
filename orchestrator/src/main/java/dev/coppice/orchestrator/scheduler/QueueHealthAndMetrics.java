package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.api.HealthJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.queue.TaskStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a monitor asks of the queue. Every call blocks. */
public final class QueueHealthAndMetrics {
    private final TaskStore store;
    private final ConfigLoader settings;
    private final Admission admission;

    public QueueHealthAndMetrics(TaskStore store, ConfigLoader settings, Admission admission) {
        this.admission = admission;
        this.store = store;
        this.settings = settings;
    }

    /** Writes to the database, since a disk that is full or read-only still answers questions. */
    public HealthJson health() {
        List<String> problems = new ArrayList<>();
        try {
            store.apply(transaction -> transaction
                    .tables()
                    .values()
                    .set("health", transaction.now().toString()));
        } catch (Refusal fault) {
            problems.add(fault.getMessage());
        }
        admission.lowDisk(settings.latest()).ifPresent(problems::add);
        return new HealthJson(problems.isEmpty(), Version.current(), problems);
    }

    /** Has every state, in order. */
    public Map<StateName, Integer> attempts() {
        return store.read(tables -> {
            Map<StateName, Integer> counts = new TreeMap<>();
            Stream.of(StateName.values())
                    .forEach(state -> counts.put(state, tables.attempts().count(state)));
            return counts;
        });
    }

    public double spentEver() {
        return store.read(tables -> tables.spending().spentEver());
    }
}
