package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.HealthJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.Version;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.task.State;
import dev.coppice.worker.spec.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a monitor asks of the queue. Every call blocks. */
public final class Vitals {
    private final Ledger ledger;
    private final Settings settings;

    public Vitals(Ledger ledger, Settings settings) {
        this.ledger = ledger;
        this.settings = settings;
    }

    /** Writes to the database, since a disk that is full or read-only still answers questions. */
    public HealthJson health() {
        List<String> problems = new ArrayList<>();
        try {
            ledger.apply(transaction -> transaction
                    .tables()
                    .queue()
                    .setMark("health", transaction.now().toString()));
        } catch (Refusal fault) {
            problems.add(fault.getMessage());
        }
        long least = settings.latest().minFreeDisk().bytes();
        if (Gate.freeBytes(settings.folders()) < least) {
            problems.add("less than " + Amounts.size(least)
                    + " of disk is free, so no attempt starts; `coppice clean` may help, or lower minFreeDisk");
        }
        return new HealthJson(problems.isEmpty(), Version.current(), problems);
    }

    /** Has every state, in order. */
    public Map<State, Integer> attempts() {
        return ledger.read(tables -> {
            Map<State, Integer> counts = new TreeMap<>();
            Stream.of(State.values())
                    .forEach(state -> counts.put(state, tables.attempts().count(state)));
            return counts;
        });
    }

    public double spentEver() {
        return ledger.read(tables -> tables.queue().spentEver());
    }
}
