package dev.coppice.orchestrator.remote;

import dev.coppice.orchestrator.config.Config;
import dev.coppice.worker.files.Trees;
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
final class Sweeper {
    private final Bench bench;
    private final Slots slots;
    private final Map<Path, Long> sizes = new HashMap<>();

    Sweeper(Bench bench, Slots slots) {
        this.bench = bench;
        this.slots = slots;
    }

    void sweep() throws IOException, InterruptedException {
        Config config = bench.settings().latest();
        List<Path> newestFirst = new ArrayList<>(Trees.children(bench.jobs()));
        newestFirst.sort(Comparator.comparingLong(folder -> -folder.toFile().lastModified()));
        Set<String> seen = new HashSet<>();
        long total = 0;
        for (Path job : newestFirst) {
            Optional<String> id = RemoteJob.settled(job);
            if (id.isEmpty()) {
                continue;
            }
            // Only an attempt's latest job decides on its worktree.
            boolean latest = seen.add(id.get());
            if (latest && !sizes.containsKey(job)) {
                sizes.put(job, bench.worker().bytes(id.get()));
            }
            total += latest ? sizes.getOrDefault(job, 0L) : 0;
            boolean due = total > config.maxDisk().bytes()
                    || Trees.isOlder(job, config.keep())
                    || bench.worker().freeBytes() < config.minFreeDisk().bytes();
            if (!latest || (due && release(id.get()))) {
                Trees.delete(job);
                sizes.remove(job);
            }
        }
        bench.worker().stores().trash().sweep();
    }

    private boolean release(String id) throws IOException, InterruptedException {
        return !bench.worker().holdsUnsavedWork(id)
                && slots.ifUnused(id, () -> {
                    bench.worker().abandon(id);
                    return true;
                });
    }
}
