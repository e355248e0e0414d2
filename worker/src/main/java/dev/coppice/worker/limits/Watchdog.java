package dev.coppice.worker.limits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.worker.files.Trees;
import dev.coppice.worker.spec.Amounts;
import dev.coppice.worker.spec.Limits;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures a sandbox's whole process tree against its limits. */
public final class Watchdog {
    private static final long PAGE_BYTES = 4096;
    private static final Duration LONGEST_BETWEEN_WALKS = Duration.ofSeconds(60);
    private static final Pattern PROPORTIONAL_MEMORY = Pattern.compile("Pss_Anon:\\s+(\\d+) kB");

    private final Limits limits;
    private final Path disk;
    private long diskUsed;
    private long freeAtWalk;
    private long walkedAt = System.nanoTime();

    /** Everything that the sandbox can write to lies below {@code disk}. */
    public Watchdog(Limits limits, Path disk) {
        this.limits = limits;
        this.disk = disk;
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

        public static Breach of(Kind kind, Limits limits) {
            String limit = switch (kind) {
                case PROCESSES -> "process limit of " + limits.processes();
                case MEMORY -> "memory limit of " + Amounts.size(limits.memoryBytes());
                case DISK -> "disk limit of " + Amounts.size(limits.diskBytes());
                case LOG -> "log size limit of " + Amounts.size(limits.logBytes());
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
        if (!Files.exists(root.resolve("run/coppice/kit"))) {
            return Optional.empty();
        }
        List<Path> processes = Trees.children(root.resolve("proc")).stream()
                .filter(entry ->
                        Character.isDigit(entry.getFileName().toString().charAt(0)))
                .toList();
        if (processes.size() > limits.processes()) {
            return Optional.of(Breach.of(Breach.Kind.PROCESSES, limits));
        }
        long room = limits.memoryBytes() - used(root.resolve("dev/shm").toFile());
        // Forked processes share pages, so the quick sum only says when the exact one is worth its cost.
        if (processes.stream().mapToLong(Watchdog::residentBytes).sum() > room
                && processes.stream().mapToLong(Watchdog::proportionalBytes).sum() > room) {
            return Optional.of(Breach.of(Breach.Kind.MEMORY, limits));
        }
        return checkDisk();
    }

    /** Walks the tree only when the file system has lost enough room for the limit to be near, and once a minute. */
    public Optional<Breach> checkDisk() throws IOException {
        long free = disk.toFile().getFreeSpace();
        if (freeAtWalk - free > (limits.diskBytes() - diskUsed) / 2
                || System.nanoTime() - walkedAt > LONGEST_BETWEEN_WALKS.toNanos()) {
            diskUsed = Trees.size(disk);
            freeAtWalk = free;
            walkedAt = System.nanoTime();
        }
        freeAtWalk = Math.max(freeAtWalk, free);
        return diskUsed > limits.diskBytes() ? Optional.of(Breach.of(Breach.Kind.DISK, limits)) : Optional.empty();
    }

    private static long used(File fileSystem) {
        // The second figure is 0 if the sandbox ends between the two.
        long total = fileSystem.getTotalSpace();
        long free = fileSystem.getFreeSpace();
        return fileSystem.exists() ? total - free : 0;
    }

    private static long residentBytes(Path process) {
        String[] pages = read(process.resolve("statm")).split(" ", -1);
        return pages.length < 3 ? 0 : (Long.parseLong(pages[1]) - Long.parseLong(pages[2])) * PAGE_BYTES;
    }

    private static long proportionalBytes(Path process) {
        Matcher matcher = PROPORTIONAL_MEMORY.matcher(read(process.resolve("smaps_rollup")));
        return matcher.find() ? Long.parseLong(matcher.group(1)) * 1024 : residentBytes(process);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
