package dev.coppice.orchestrator.fleet;

import dev.coppice.orchestrator.task.Job;
import dev.coppice.worker.files.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Where packs and Git LFS objects wait for their job's result. What is being checked is out of any upload's reach. Blocks. */
final class Inbox {
    private static final Duration FORGOTTEN = Duration.ofDays(1);

    private final Path root;

    Inbox(Path root) {
        this.root = root;
    }

    /** A name that nothing else knows, for a file that is on its way in or out. */
    Path scratch() throws IOException {
        return Trees.createPrivate(root).toRealPath().resolve("scratch-" + UUID.randomUUID());
    }

    /** Takes a file that has arrived whole. */
    synchronized void put(Job job, Path file, UnaryOperator<Path> place) throws IOException {
        Path folder = Trees.createPrivate(root.resolve(job.id())).toRealPath();
        Files.move(file, Trees.clear(folder, place.apply(folder)));
    }

    /** Moves all that has arrived for the job into a folder that the caller deletes. */
    synchronized Path take(Job job) throws IOException {
        return Files.move(Trees.createPrivate(root.resolve(job.id())), scratch());
    }

    /** Drops what a worker or a server left half way. */
    void sweep() throws IOException {
        for (Path left : Trees.children(root)) {
            if (Trees.isOlder(left, FORGOTTEN)) {
                Trees.delete(left);
            }
        }
    }
}
