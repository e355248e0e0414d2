package dev.coppice.orchestrator.dispatch;

import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.queue.Retention;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.warm.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures what ended attempts hold on disk, and gives it back. Every call blocks. */
public final class Disk {
    private static final Logger LOG = LoggerFactory.getLogger(Disk.class);

    private final Retention retention;
    private final Worker worker;

    public Disk(Retention retention, Worker worker) {
        this.retention = retention;
        this.worker = worker;
    }

    /** Also drops what is kept ready for later attempts. */
    public CleanJson reclaimAll() throws IOException {
        Stores stores = worker.stores();
        long stock = stores.stock().bytes();
        stores.clear();
        CleanJson rest = reclaim(Duration.ZERO, 0);
        // Only now are the checkouts free that lay beneath those worktrees.
        stores.clear();
        long freed = rest.freedBytes() + Math.max(0, stock - stores.stock().bytes());
        return new CleanJson(rest.worktrees(), freed, rest.diskBytes(), worker.freeBytes(), rest.kept());
    }

    /** Spares a worktree that is the only copy of some work. */
    public synchronized CleanJson reclaim(Duration keep, long mostBytes) throws IOException {
        long before = measure();
        List<String> spared = new ArrayList<>();
        int released = retention.release(keep, mostBytes, id -> {
            if (worker.holdsUnsavedWork(id.toString())) {
                spared.add(id + " holds work that is on no branch; `coppice discard " + id + "` drops it");
                return false;
            }
            return release(id);
        });
        worker.stores().trash().sweep();
        long after = measure();
        return new CleanJson(released, Math.max(0, before - after), after, worker.freeBytes(), spared);
    }

    /** Whatever the worktree holds. */
    public void drop(Set<AttemptId> ids) {
        retention.release(Duration.ZERO, 0, id -> ids.contains(id) && release(id));
    }

    private boolean release(AttemptId id) {
        try {
            worker.release(id.toString());
            return true;
        } catch (IOException e) {
            LOG.warn("cannot remove the worktree of {}", id, e);
            return false;
        }
    }

    private long measure() throws IOException {
        List<AttemptId> ids = retention.unmeasured();
        Map<String, Long> sizes =
                worker.bytes(ids.stream().map(AttemptId::toString).toList());
        retention.measured(ids.stream()
                .collect(Collectors.toMap(id -> id, id -> sizes.getOrDefault(id.toString(), 0L))));
        return retention.bytes();
    }
}
