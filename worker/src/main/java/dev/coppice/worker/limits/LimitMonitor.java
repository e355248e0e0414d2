package dev.coppice.worker.limits;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.ResourceLimits;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.threads.IoSupplier;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Measures a sandbox's whole process tree against its limits. */
public final class LimitMonitor {
    private static final Duration SHORTEST_BETWEEN_WALKS = Duration.ofSeconds(1);
    private static final int PAUSE_TO_WALK_RATIO = 100;
    private static final long NANOS_A_FILE = 5000;
    private static final long MOST_FILES_ESTIMATED = 100_000;

    private final ResourceLimits limits;
    private final Path disk;
    private final IoSupplier<Long> walk;
    private long diskUsed;
    private long freeAtWalk;
    private long nextWalk;

    /**
     * Everything that the sandbox can write to lies below {@code disk}, which is thought to hold about {@code files}.
     * {@code walk} gives its size.
     */
    public LimitMonitor(ResourceLimits limits, Path disk, long files, IoSupplier<Long> walk) {
        long pause = Math.min(files, MOST_FILES_ESTIMATED) * NANOS_A_FILE * PAUSE_TO_WALK_RATIO;
        this.nextWalk = System.nanoTime() + pauseOfAtLeast(pause);
        this.limits = limits;
        this.disk = disk;
        this.walk = walk;
        this.freeAtWalk = disk.toFile().getFreeSpace();
    }

    /** A limit that was passed, with the setting that raises it. */
    public record Breach(Kind kind, String reason) {
        /** Which limit. */
        public enum Kind {
            PROCESSES,
            MEMORY,
            DISK,
            LOG
        }

        public static Breach of(Kind kind, ResourceLimits limits) {
            String limit = switch (kind) {
                case PROCESSES -> "process limit of " + limits.processes();
                case MEMORY -> "memory limit of " + AmountFormat.size(limits.memoryBytes());
                case DISK -> "disk limit of " + AmountFormat.size(limits.diskBytes());
                case LOG -> "log size limit of " + AmountFormat.size(limits.logBytes());
            };
            return new Breach(
                    kind,
                    "passed the " + limit + "; raise sandbox.limits."
                            + kind.name().toLowerCase(Locale.ROOT) + " if it needs more");
        }
    }

    /** Takes the host's id for the sandbox's first process, whose own /proc lists the tree and nothing else. */
    public Optional<Breach> check(long init) throws IOException {
        Path root = Path.of("/proc/" + init + "/root");
        // Until bubblewrap has switched roots, this is still the host's /proc.
        if (!Files.exists(root.resolve("." + SandboxPaths.TURN_FILES))) {
            return Optional.empty();
        }
        List<Path> processes = FileTrees.children(root.resolve("proc")).stream()
                .filter(entry ->
                        Character.isDigit(entry.getFileName().toString().charAt(0)))
                .toList();
        if (processes.size() > limits.processes()) {
            return Optional.of(Breach.of(Breach.Kind.PROCESSES, limits));
        }
        long inFiles = used(root.resolve("dev/shm").toFile());
        // Forked processes share pages, so the quick sum only says when the exact one is worth its cost.
        if (memory(processes, LimitMonitor::resident, inFiles) > limits.memoryBytes()
                && memory(processes, LimitMonitor::proportional, inFiles) > limits.memoryBytes()) {
            return Optional.of(Breach.of(Breach.Kind.MEMORY, limits));
        }
        return checkDisk();
    }

    /**
     * Walks the tree when the file system has lost enough room for the limit to be near. Other programs free room too,
     * so it also walks by the clock, for about a hundredth of the time.
     */
    public Optional<Breach> checkDisk() throws IOException {
        long free = disk.toFile().getFreeSpace();
        long began = System.nanoTime();
        if (freeAtWalk - free > (limits.diskBytes() - diskUsed) / 2 || began - nextWalk > 0) {
            diskUsed = walk.get();
            freeAtWalk = free;
            long ended = System.nanoTime();
            nextWalk = ended + pauseOfAtLeast((ended - began) * PAUSE_TO_WALK_RATIO);
        }
        freeAtWalk = Math.max(freeAtWalk, free);
        return diskUsed > limits.diskBytes() ? Optional.of(Breach.of(Breach.Kind.DISK, limits)) : Optional.empty();
    }

    private static long pauseOfAtLeast(long pause) {
        return Math.max(PollThrottle.SHARED.stretch(SHORTEST_BETWEEN_WALKS).toNanos(), pause);
    }

    private record Memory(long own, long shared) {}

    /** A file of /dev/shm that is also mapped counts once. */
    private static long memory(List<Path> processes, Function<Path, Memory> measure, long inFiles) {
        List<Memory> each = processes.stream().map(measure).toList();
        return each.stream().mapToLong(Memory::own).sum()
                + Math.max(inFiles, each.stream().mapToLong(Memory::shared).sum());
    }

    private static long used(File fileSystem) {
        // The second figure is 0 if the sandbox ends between the two.
        long total = fileSystem.getTotalSpace();
        long free = fileSystem.getFreeSpace();
        return fileSystem.exists() ? total - free : 0;
    }

    private static Memory resident(Path process) {
        String status = OptionalHostFiles.ascii(process.resolve("status"));
        return new Memory(bytes(status, "RssAnon"), bytes(status, "RssShmem"));
    }

    private static Memory proportional(Path process) {
        String rollup = OptionalHostFiles.ascii(process.resolve("smaps_rollup"));
        return rollup.contains("Pss_Anon")
                ? new Memory(bytes(rollup, "Pss_Anon"), bytes(rollup, "Pss_Shmem"))
                : resident(process);
    }

    private static long bytes(String table, String field) {
        int start = table.indexOf("\n" + field + ":");
        return start < 0
                ? 0
                : 1024
                        * Long.parseLong(table.substring(start + field.length() + 2, table.indexOf("kB", start))
                                .strip());
    }
}
