package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.turn.AttemptStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives back a worker's disk by its own {@code keep} and {@code maxDisk}. A reply then starts afresh from the branch. */
final class JobCleaner {
    private final ConfigLoader settings;
    private final AttemptStorage storage;
    private final Path jobs;
    private final JobDispatcher slots;
    private final Map<Path, Long> sizes = new HashMap<>();

    JobCleaner(ConfigLoader settings, AttemptStorage storage, Path jobs, JobDispatcher slots) {
        this.settings = settings;
        this.storage = storage;
        this.jobs = jobs;
        this.slots = slots;
    }

    void sweep() throws IOException, InterruptedException {
        Config config = settings.latest();
        List<Path> newestFirst = new ArrayList<>(FileTrees.children(jobs));
        newestFirst.sort(Comparator.comparingLong(folder -> -folder.toFile().lastModified()));
        Set<String> seen = new HashSet<>();
        long total = 0;
        for (Path job : newestFirst) {
            Optional<String> id = JobRunner.settled(job);
            if (id.isEmpty()) {
                continue;
            }
            // Only an attempt's latest job decides on its worktree.
            boolean latest = seen.add(id.get());
            if (latest && !sizes.containsKey(job)) {
                sizes.put(job, storage.bytes(id.get()));
            }
            total += latest ? sizes.getOrDefault(job, 0L) : 0;
            boolean due = total > config.maxDisk().bytes()
                    || FileTrees.isOlder(job, config.keep())
                    || storage.freeBytes() < config.minFreeDisk().bytes();
            if (!latest || (due && release(id.get()))) {
                FileTrees.delete(job);
                sizes.remove(job);
            }
        }
        storage.caches().trash().sweep();
    }

    private boolean release(String id) throws IOException, InterruptedException {
        return !storage.holdsUnsavedWork(id)
                && slots.ifUnused(id, () -> {
                    storage.abandon(id);
                    return true;
                });
    }
}
