package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.store.DiskUsageTable;
import dev.coppice.orchestrator.task.AttemptId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Chooses the ended attempts that give up their worktrees. Every call blocks. */
public final class WorktreeRetention {
    private final TaskStore store;

    public WorktreeRetention(TaskStore store) {
        this.store = store;
    }

    public List<AttemptId> unmeasured() {
        return store.read(tables -> tables.disk().unmeasured());
    }

    public void measured(Map<AttemptId, Long> sizes) {
        if (!sizes.isEmpty()) {
            store.apply(transaction -> {
                sizes.forEach(transaction.tables().disk()::measured);
                transaction.queueChanged();
            });
        }
    }

    public long bytes() {
        return store.read(tables -> tables.disk().bytes());
    }

    /**
     * Offers attempts to {@code release}, oldest first, while they are older than {@code keep} or hold more than {@code
     * mostBytes} together, and every judged experiment. No reply can come between. Returns how many it took.
     */
    public int release(Duration keep, long mostBytes, Predicate<AttemptId> release) {
        return store.change(transaction -> {
            DiskUsageTable disk = transaction.tables().disk();
            List<DiskUsageTable.Kept> all = disk.kept();
            long bytes = all.stream().mapToLong(DiskUsageTable.Kept::bytes).sum();
            int released = 0;
            for (DiskUsageTable.Kept kept : all) {
                boolean due = kept.judged()
                        || bytes > mostBytes
                        || !kept.endedAt().plus(keep).isAfter(transaction.now());
                if (due && release.test(kept.id())) {
                    disk.released(kept.id());
                    bytes -= kept.bytes();
                    released++;
                }
            }
            return released;
        });
    }
}
