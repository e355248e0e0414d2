package dev.coppice.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.security.auth.module.UnixSystem;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProcessSessionIds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the version 2 cgroup, if any, in which Coppice may make one for each sandbox. */
public final class ParentCgroupFinder {
    private static final Logger LOG = LoggerFactory.getLogger(ParentCgroupFinder.class);
    private static final String VARIABLE = "COPPICE_CGROUP";
    private static final String LEAF = "server";
    private static final List<String> CONTROLLERS = List.of("memory", "pids");

    /** What systemd has said of each, since every turn asks. */
    private static final Map<Path, Boolean> DELEGATED_UNITS = new ConcurrentHashMap<>();

    private ParentCgroupFinder() {}

    /** The one that {@code COPPICE_CGROUP} names, or else this process's own if it is delegated. */
    public static synchronized Optional<Path> parent(Map<String, String> environment) {
        try {
            String named = environment.getOrDefault(VARIABLE, "");
            return named.startsWith("/")
                    ? enable(Path.of(named))
                    : claim(Path.of("/sys/fs/cgroup"), Path.of("/proc/self/cgroup"));
        } catch (IOException e) {
            LOG.debug("no cgroup can be used", e);
            return Optional.empty();
        }
    }

    static Optional<Path> claim(Path mount, Path membership) throws IOException {
        Optional<Path> own = Files.readAllLines(membership).stream()
                .filter(line -> line.startsWith("0::/"))
                .map(line -> mount.resolve(line.substring("0::/".length())))
                .findFirst();
        if (own.isEmpty()) {
            return own;
        }
        Path unit = own.get().endsWith(LEAF) ? requireNonNull(own.get().getParent()) : own.get();
        if (!offersControllers(unit) || !Files.isWritable(unit)) {
            return Optional.empty();
        }
        List<String> members = words(unit.resolve("cgroup.procs"));
        // A terminal's cgroup belongs to the user too, but holds the user's other programs.
        if (!members.stream().allMatch(ParentCgroupFinder::isOurs) || (unit.equals(own.get()) && !isDelegated(unit))) {
            return Optional.empty();
        }
        // The kernel hands controllers down only from a cgroup that has no process of its own.
        for (String member : members) {
            Files.writeString(Files.createDirectories(unit.resolve(LEAF)).resolve("cgroup.procs"), member);
        }
        return enable(unit);
    }

    private static Optional<Path> enable(Path parent) throws IOException {
        if (!offersControllers(parent)) {
            return Optional.empty();
        }
        Path control = parent.resolve("cgroup.subtree_control");
        if (!words(control).containsAll(CONTROLLERS)) {
            Files.writeString(control, "+" + String.join(" +", CONTROLLERS));
        }
        return Optional.of(parent);
    }

    private static boolean offersControllers(Path cgroup) throws IOException {
        return words(cgroup.resolve("cgroup.controllers")).containsAll(CONTROLLERS);
    }

    /** Being writable is not enough: so is every cgroup for root, and every unit of a user's own systemd. */
    private static boolean isDelegated(Path cgroup) throws IOException {
        String name = cgroup.getFileName().toString();
        if (!name.endsWith(".service") && !name.endsWith(".scope")) {
            return new UnixSystem().getUid() != 0 || isMarked(cgroup);
        }
        return isMarked(cgroup) || isDelegatedUnit(cgroup);
    }

    private static boolean isDelegatedUnit(Path cgroup) throws IOException {
        if (!DELEGATED_UNITS.containsKey(cgroup)) {
            String manager = cgroup.toString().contains("/user@") ? "--user" : "--system";
            HostCommand.Result<String> answer = HostCommand.run(
                    List.of(
                            "systemctl",
                            manager,
                            "show",
                            "--property=Delegate",
                            "--",
                            cgroup.getFileName().toString()),
                    System.getenv(),
                    Duration.ofSeconds(10));
            if (answer.succeeded()) {
                DELEGATED_UNITS.put(cgroup, answer.output().strip().equals("Delegate=yes"));
            }
        }
        return DELEGATED_UNITS.getOrDefault(cgroup, false);
    }

    private static boolean isMarked(Path cgroup) {
        try {
            return Files.getAttribute(cgroup, "user:delegate") instanceof byte[] mark
                    && new String(mark, UTF_8).equals("1");
        } catch (IOException | IllegalArgumentException | UnsupportedOperationException e) {
            return false;
        }
    }

    private static boolean isOurs(String pid) {
        ProcessHandle self = ProcessHandle.current();
        ProcessSessionIds status = ProcessSessionIds.of(self.pid());
        return (status.isDetached() && Long.toString(status.session()).equals(pid))
                || Stream.iterate(
                                ProcessHandle.of(Long.parseLong(pid)),
                                Optional::isPresent,
                                process -> process.flatMap(ProcessHandle::parent))
                        .flatMap(Optional::stream)
                        .anyMatch(self::equals);
    }

    static List<String> words(Path file) throws IOException {
        return Files.exists(file)
                ? Pattern.compile("\\s+")
                        .splitAsStream(Files.readString(file))
                        .filter(word -> !word.isEmpty())
                        .toList()
                : List.of();
    }
}
