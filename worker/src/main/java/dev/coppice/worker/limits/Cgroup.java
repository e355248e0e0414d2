package dev.coppice.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.ResourceLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One sandbox's cgroup, by which the kernel enforces its limits whether or not the server runs. */
public final class Cgroup {
    private static final Logger LOG = LoggerFactory.getLogger(Cgroup.class);
    private static final String RECORD = "cgroup";
    // A sandbox can mount the cgroup that it is in, and write to it. So the limits stand one level above.
    private static final String INSIDE = "inside";
    private static final int THREADS_FOR_EACH_PROCESS = 8;
    private static final int SPARE_THREADS = 512;

    private final Path folder;

    private Cgroup(Path folder) {
        this.folder = folder;
    }

    /** The kernel's cap, which counts threads too. It is a backstop for when the watchdog is not there. */
    public static long tasks(ResourceLimits limits) {
        return (long) limits.processes() * THREADS_FOR_EACH_PROCESS + SPARE_THREADS;
    }

    /** Notes the cgroup in the step's folder, where the supervisor finds it. If it fails, the watchdog is left. */
    public static void create(Path parent, Path step, ResourceLimits limits) throws IOException {
        Path folder = parent.resolve(
                "sandbox-" + UUID.nameUUIDFromBytes(step.toString().getBytes(UTF_8)));
        try {
            Files.createDirectories(folder.resolve(INSIDE));
            Files.writeString(folder.resolve("memory.max"), Long.toString(limits.memoryBytes()));
            Files.writeString(folder.resolve("memory.oom.group"), "1");
            Files.writeString(folder.resolve("pids.max"), Long.toString(tasks(limits)));
        } catch (IOException e) {
            LOG.warn("cannot make the cgroup {}", folder, e);
            new Cgroup(folder).remove();
            return;
        }
        try {
            Files.writeString(folder.resolve("memory.swap.max"), "0");
        } catch (IOException e) {
            LOG.debug("this kernel does not count swap", e);
        }
        Files.writeString(step.resolve(RECORD), folder + "\n");
    }

    public static Optional<Cgroup> of(Path step) throws IOException {
        Path record = step.resolve(RECORD);
        return Files.exists(record)
                ? Files.readString(record).lines().findFirst().map(line -> new Cgroup(Path.of(line)))
                : Optional.empty();
    }

    /** The limit that the kernel has enforced, if any. It is remembered after the sandbox has ended. */
    public Optional<LimitMonitor.Breach> breach(ResourceLimits limits) {
        // The second count alone would include kills for the whole machine's lack of memory.
        if (happened("memory.events", "oom") && happened("memory.events", "oom_kill")) {
            return Optional.of(LimitMonitor.Breach.of(LimitMonitor.Breach.Kind.MEMORY, limits));
        }
        return happened("pids.events", "max")
                ? Optional.of(LimitMonitor.Breach.of(LimitMonitor.Breach.Kind.PROCESSES, limits))
                : Optional.empty();
    }

    private boolean happened(String file, String event) {
        try {
            return Files.readAllLines(folder.resolve(file)).stream()
                    .anyMatch(line -> line.startsWith(event + " ") && !line.equals(event + " 0"));
        } catch (IOException e) {
            return false;
        }
    }

    public void remove() {
        remove(folder);
    }

    private static void remove(Path cgroup) {
        FileTrees.children(cgroup).stream().filter(Files::isDirectory).forEach(Cgroup::remove);
        try {
            Files.deleteIfExists(cgroup);
        } catch (IOException e) {
            LOG.warn("cannot remove the cgroup {}: {}", cgroup, e.toString());
        }
    }
}
