package dev.coppice.orchestrator.keys;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The locks of npm's proper-lockfile, as Claude Code sets them: a folder, abandoned when untouched for a minute. */
final class ClaudeLoginLocks implements AutoCloseable {
    private static final Duration ABANDONED_AFTER = Duration.ofSeconds(60);
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(15);
    private static final long POLL_MILLIS = 100;

    private final Deque<Path> held = new ArrayDeque<>();

    void take(List<Path> locks) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + LOCK_TIMEOUT.toNanos();
        for (Path lock : locks) {
            // Without its folder, the CLI is kept elsewhere and does not use this lock.
            while (Files.isDirectory(lock.resolveSibling("")) && !tryTake(lock)) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("another program holds " + lock);
                }
                Thread.sleep(POLL_MILLIS);
            }
        }
    }

    private boolean tryTake(Path lock) throws IOException {
        try {
            held.push(Files.createDirectory(lock));
            return true;
        } catch (FileAlreadyExistsException taken) {
            removeIfAbandoned(lock);
            return false;
        }
    }

    private static void removeIfAbandoned(Path lock) throws IOException {
        try {
            Duration age = Duration.between(Files.getLastModifiedTime(lock).toInstant(), Instant.now());
            if (age.abs().compareTo(ABANDONED_AFTER) > 0 && Files.isDirectory(lock)) {
                Files.delete(lock);
            }
        } catch (NoSuchFileException released) {
            // The next try takes it.
        }
    }

    @Override
    public void close() throws IOException {
        for (Path lock : held) {
            Files.deleteIfExists(lock);
        }
    }
}
