package dev.coppice.worker.machine;

import com.sun.security.auth.module.UnixSystem;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.limits.ParentCgroupFinder;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.mounts.SystemFolders;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.sandbox.Bubblewrap;
import dev.coppice.worker.sandbox.SandboxPlan;
import dev.coppice.worker.sandbox.Seccomp;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The host's programs that every sandbox needs, and whether a sandbox starts. */
public record SandboxHostPrograms(
        Path bubblewrap,
        Path bash,
        Path socat,
        Path git,
        Optional<Path> lfs,
        SandboxPlan.User user,
        Optional<Path> cgroups) {
    private static final Duration PROBE_LIMIT = Duration.ofSeconds(60);
    private static final int ORDINARY_ID = 1000;

    /** The machine cannot run a sandbox. */
    public static final class SandboxUnavailable extends IOException {
        private final transient SandboxProblem problem;

        SandboxUnavailable(SandboxProblem problem) {
            super(problem.line());
            this.problem = problem;
        }

        public SandboxProblem problem() {
            return problem;
        }
    }

    public static SandboxHostPrograms find(Map<String, String> environment) throws SandboxUnavailable {
        String path = ProgramFinder.searchPath(environment);
        // The system's own come first for these: a shim of a version manager needs a home, and git's sandbox has none.
        String systemFirst = "/usr/bin:/bin:" + path;
        Path systemGit = program("git", "git", systemFirst);
        return new SandboxHostPrograms(
                program("bwrap", "bubblewrap", path),
                program("bash", "bash", systemFirst),
                program("socat", "socat", systemFirst),
                MinimumVersions.gitProblem(systemGit).isEmpty() ? systemGit : program("git", "git", path),
                ProgramFinder.find("git-lfs", systemFirst),
                currentUser(),
                ParentCgroupFinder.parent(environment));
    }

    /** Differs after every reboot. */
    public static String bootId() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    }

    private static Path program(String name, String packageName, String path) throws SandboxUnavailable {
        return ProgramFinder.find(name, path)
                .orElseThrow(() -> new SandboxUnavailable(new SandboxProblem(
                        "the sandbox needs " + packageName + ", which is not installed",
                        LinuxDistribution.current().howToInstall(packageName))));
    }

    /** Root appears as an ordinary user: it has no capabilities inside, and many tools act otherwise for uid 0. */
    private static SandboxPlan.User currentUser() {
        UnixSystem system = new UnixSystem();
        String name = system.getUsername();
        return system.getUid() == 0 || name == null
                ? new SandboxPlan.User("agent", ORDINARY_ID, ORDINARY_ID)
                : new SandboxPlan.User(name, system.getUid(), system.getGid());
    }

    /** Runs a short command of Coppice's own on the host. */
    public HostCommand.Result<String> runTool(String... command) throws IOException {
        return HostCommand.run(List.of(command), Map.of("PATH", toolPath()), Duration.ofMinutes(1));
    }

    /** The PATH of Coppice's own scripts and commands, on the host and in git's sandbox. */
    public String toolPath() {
        return Stream.concat(
                        Stream.concat(Stream.of(git, bash), lfs.stream())
                                .map(program -> String.valueOf(program.getParent())),
                        Stream.of("/usr/bin", "/bin"))
                .distinct()
                .collect(Collectors.joining(":"));
    }

    /** The system's folders, and the programs above wherever they are installed. */
    public void expose(ReadableHostPaths readable) {
        SystemFolders.expose(readable);
        Stream.concat(Stream.of(bash, socat, git), lfs.stream())
                .forEach(new ToolchainExposer(readable, Map.of())::exposeProgram);
    }

    public SandboxPlan plan(List<Mount> mounts, String hostname, boolean hostNetwork) {
        return new SandboxPlan(
                bubblewrap, !ProgramVersion.of(bubblewrap).isBefore("0.7"), mounts, user, hostname, hostNetwork);
    }

    /** Starts a real sandbox. */
    public void verify() throws IOException {
        Optional<SandboxProblem> tooOld =
                MinimumVersions.bubblewrapProblem(bubblewrap).or(() -> MinimumVersions.gitProblem(git));
        if (tooOld.isPresent()) {
            throw new SandboxUnavailable(tooOld.get());
        }
        Optional<String> failure = probe(List.of());
        if (failure.isPresent()) {
            throw new SandboxUnavailable(BubblewrapErrorExplainer.of(failure.get(), bubblewrap));
        }
    }

    /** Whether these overlays can be mounted, which depends on bubblewrap, the kernel and both file systems. */
    public boolean canMount(List<Mount> overlays) throws IOException {
        return probe(overlays).isEmpty();
    }

    /** Whether an overlay can be mounted whose layers lie in this folder. */
    public boolean canOverlayIn(Path folder) throws IOException {
        Path scratch = Files.createTempDirectory(folder, "probe-");
        try {
            for (String part : List.of("lower", "upper", "work")) {
                Files.createDirectory(scratch.resolve(part));
            }
            return canMount(List.of(Mount.overlay(scratch, scratch.resolve("lower"))));
        } finally {
            FileTrees.delete(scratch);
        }
    }

    private Optional<String> probe(List<Mount> more) throws IOException {
        HostCommand.Result<String> result = runIsolated(more, List.of("-c", ":"), PROBE_LIMIT);
        return result.succeeded() ? Optional.empty() : Optional.of(result.errors());
    }

    /** Runs bash in a sandbox that has the system's folders, the given mounts and nothing else. */
    public HostCommand.Result<String> runIsolated(List<Mount> more, List<String> arguments, Duration limit)
            throws IOException {
        Path nothing = Path.of("/nonexistent");
        ReadableHostPaths readable = new ReadableHostPaths(nothing, List.of());
        expose(readable);
        List<Mount> mounts = Stream.concat(
                        readable.mounts(nothing, nothing).stream().filter(SystemFolders::isNeededByGit), more.stream())
                .toList();
        return runUnsupervised(
                plan(mounts, "probe", false),
                Map.of("PATH", toolPath()),
                Stream.concat(Stream.of(bash.toString()), arguments.stream()).toList(),
                limit);
    }

    /** The sandbox ends with the calling thread. Any user of the machine can read {@code variables}. */
    public HostCommand.Result<String> runUnsupervised(
            SandboxPlan plan, Map<String, String> variables, List<String> command, Duration limit) throws IOException {
        List<String> options = Stream.concat(Bubblewrap.UNSUPERVISED.stream(), Bubblewrap.setting(variables).stream())
                .toList();
        return HostCommand.feed(
                Bubblewrap.command(plan, options, command),
                Map.of("PATH", toolPath()),
                limit,
                Seccomp.filter(System.getProperty("os.arch")));
    }
}
