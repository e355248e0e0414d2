package dev.coppice.worker.machine;

import com.sun.security.auth.module.UnixSystem;
import dev.coppice.worker.limits.ParentCgroupFinder;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.mounts.SystemFolders;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.sandbox.SandboxPlan;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The host's programs that every sandbox needs. */
public record SandboxHostPrograms(
        Path bubblewrap,
        Path bash,
        Path socat,
        Path git,
        Optional<Path> lfs,
        SandboxPlan.User user,
        Optional<Path> cgroups) {
    private static final int ORDINARY_ID = 1000;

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
}
