package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.turn.AttemptStorage;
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
public final class DiskReclaimer {
    private static final Logger LOG = LoggerFactory.getLogger(DiskReclaimer.class);

    private final WorktreeRetention retention;
    private final AttemptStorage storage;

    public DiskReclaimer(WorktreeRetention retention, AttemptStorage storage) {
        this.retention = retention;
        this.storage = storage;
    }

    /** Also drops what is kept ready for later attempts. */
    public CleanJson reclaimAll() throws IOException {
        Caches caches = storage.caches();
        long stock = caches.usage().bytes();
        caches.clear();
        CleanJson rest = reclaim(Duration.ZERO, 0);
        // Only now are the checkouts free that lay beneath those worktrees.
        caches.clear();
        long freed = rest.freedBytes() + Math.max(0, stock - caches.usage().bytes());
        return new CleanJson(rest.worktrees(), 0, freed, rest.diskBytes(), storage.freeBytes(), rest.kept());
    }

    /** Spares a worktree that is the only copy of some work. */
    public synchronized CleanJson reclaim(Duration keep, long mostBytes) throws IOException {
        long before = measure();
        List<String> spared = new ArrayList<>();
        int released = retention.release(keep, mostBytes, id -> {
            if (storage.holdsUnsavedWork(id.toString())) {
                spared.add(id + " holds work that is on no branch; `coppice discard " + id + "` drops it");
                return false;
            }
            return release(id);
        });
        storage.caches().trash().sweep();
        long after = measure();
        return new CleanJson(released, 0, Math.max(0, before - after), after, storage.freeBytes(), spared);
    }

    /** Whatever the worktree holds. */
    public void drop(Set<AttemptId> ids) {
        retention.release(Duration.ZERO, 0, id -> ids.contains(id) && release(id));
    }

    private boolean release(AttemptId id) {
        try {
            storage.release(id.toString());
            return true;
        } catch (IOException e) {
            LOG.warn("cannot remove the worktree of {}", id, e);
            return false;
        }
    }

    private long measure() throws IOException {
        List<AttemptId> ids = retention.unmeasured();
        Map<String, Long> sizes =
                storage.bytes(ids.stream().map(AttemptId::toString).toList());
        retention.measured(ids.stream()
                .collect(Collectors.toMap(id -> id, id -> sizes.getOrDefault(id.toString(), 0L))));
        return retention.bytes();
    }
}
