package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.limits.DiskUse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;

/** Copies of what setup commands made, each under a key, and which of them attempts are making or reading. */
public final class SetupCache {
    private static final Duration OLDEST = Duration.ofDays(7);

    private final Path root;
    private final Trash trash;
    private final Map<String, CountDownLatch> makers = new HashMap<>();
    private final List<Path> read = new ArrayList<>();

    public SetupCache(Path root, Trash trash) {
        this.root = root;
        this.trash = trash;
    }

    /** What an attempt is to do about its setup. */
    public sealed interface Claim {
        /** Copy this, then call {@link #doneReading}. */
        record Reuse(Path entry) implements Claim {}

        /** Run setup, then call {@link #doneMaking}. */
        record Make() implements Claim {}

        /** Another attempt runs it now. */
        record Wait(CountDownLatch done) implements Claim {}
    }

    /** The first to ask for a missing entry makes it. */
    public synchronized Claim claim(String key) {
        Path entry = root.resolve(key);
        if (Files.isDirectory(entry)) {
            read.add(entry);
            return new Claim.Reuse(entry);
        }
        CountDownLatch other = makers.putIfAbsent(key, new CountDownLatch(1));
        return other == null ? new Claim.Make() : new Claim.Wait(other);
    }

    public synchronized void doneReading(Path entry) {
        read.remove(entry);
    }

    public synchronized void doneMaking(String key) {
        Optional.ofNullable(makers.remove(key)).ifPresent(CountDownLatch::countDown);
    }

    /** Takes the folder over, unless the key has an entry. */
    public void put(String key, Path folder) throws IOException {
        DiskUse.recordSize(folder, folder);
        synchronized (this) {
            if (!Files.exists(root.resolve(key))) {
                Files.move(folder, FileTrees.createPrivate(root).resolve(key), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    /** Deletes what is left of a copy that was offered or could not be finished. */
    public void discard(Path scratch) throws IOException {
        trash.add(scratch);
    }

    public long bytes() {
        return FileTrees.children(root).stream().mapToLong(SetupCache::bytes).sum();
    }

    /** Drops the oldest until the rest fit. */
    public synchronized void trim(long mostBytes) throws IOException {
        long total = 0;
        for (Path entry : FileTrees.latestFirst(FileTrees.children(root), Function.identity())) {
            total += bytes(entry);
            if ((total > mostBytes || FileTrees.isOlder(entry, OLDEST)) && !read.contains(entry)) {
                trash.add(entry);
            }
        }
    }

    synchronized void dropSince(Instant time) throws IOException {
        for (Path entry : FileTrees.children(root)) {
            if (entry.toFile().lastModified() > time.toEpochMilli()) {
                trash.add(entry);
            }
        }
    }

    private static long bytes(Path entry) {
        return Math.max(1, DiskUse.recordedSize(entry));
    }
}
