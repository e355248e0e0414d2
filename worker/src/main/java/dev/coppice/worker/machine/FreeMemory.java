package dev.coppice.worker.machine;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** How much memory a new program could take without swapping: the machine's, or the container's where that is less. */
public record FreeMemory(long available, long total) {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    public static FreeMemory now() {
        return read(Path.of("/proc/meminfo"), Path.of("/sys/fs/cgroup"));
    }

    static FreeMemory read(Path meminfo, Path cgroup) {
        String machine = OptionalHostFiles.ascii(meminfo);
        long available = number(machine, "MemAvailable:")
                .map(kilobytes -> kilobytes * 1024)
                .orElse(Long.MAX_VALUE);
        long total =
                number(machine, "MemTotal:").map(kilobytes -> kilobytes * 1024).orElse(Long.MAX_VALUE);
        long limit = number(OptionalHostFiles.ascii(cgroup.resolve("memory.max")), "")
                .orElse(Long.MAX_VALUE);
        if (limit >= total) {
            return new FreeMemory(available, total);
        }
        String uses = OptionalHostFiles.ascii(cgroup.resolve("memory.stat"));
        long used = number(uses, "anon ").orElse(0L) + number(uses, "shmem ").orElse(0L);
        return new FreeMemory(Math.min(available, limit - used), limit);
    }

    private static Optional<Long> number(String table, String label) {
        return table.lines()
                .filter(line -> line.startsWith(label))
                .flatMap(line -> NUMBER.matcher(line).results())
                .map(match -> Long.valueOf(match.group()))
                .findFirst();
    }
}
