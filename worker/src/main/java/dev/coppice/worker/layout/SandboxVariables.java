package dev.coppice.worker.layout;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.mounts.KnownToolFolders;
import dev.coppice.worker.packages.SandboxPackageConfig;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.TurnSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The variables of the user's sandbox, but for secrets and the agent's own. */
final class SandboxVariables {
    private final TurnSpec spec;
    private final SandboxSpec sandbox;
    private final SandboxHostPrograms machine;

    SandboxVariables(TurnSpec spec, SandboxHostPrograms machine) {
        this.spec = spec;
        this.sandbox = spec.sandbox();
        this.machine = machine;
    }

    Map<String, String> with(SandboxPackageConfig tools, String hostname, Path worktree, List<Mount> mounts) {
        Map<String, String> env = new TreeMap<>(sandbox.userVariables());
        // Cargo writes there, so it must be the private home's.
        env.remove("CARGO_HOME");
        KnownToolFolders.KNOWN.adjust(
                env,
                sandbox.home().path(),
                folder -> mounts.stream()
                        .anyMatch(mount -> OptionalHostFiles.realPath(folder)
                                        .orElse(folder)
                                        .startsWith(mount.target())
                                && !mount.target().equals(SandboxPaths.TMP)));
        // The locale decides how text sorts. Agents need UTF-8, and an image may lack the user's.
        List.of("LANG", "LC_ALL")
                .forEach(name -> env.computeIfPresent(
                        name,
                        (same, locale) ->
                                sandbox.rootfs() == null && locale.matches("(?i).+\\.utf-?8") ? locale : null));
        if (sandbox.rootfs() != null) {
            // Such as a JAVA_HOME under /usr, which would name nothing in the image.
            env.values().removeIf(value -> SandboxRootSystem.isSystem(Path.of(value)));
        }
        env.put(
                "PATH",
                inWorktree(ProgramFinder.folders(ProgramFinder.searchPath(sandbox.userVariables())), worktree)
                        .map(Path::toString)
                        .collect(Collectors.joining(":")));
        env.put("HOME", sandbox.home().path().toString());
        env.put("USER", machine.user().name());
        env.put("LOGNAME", machine.user().name());
        env.put("SHELL", machine.bash().toString());
        env.putIfAbsent("LANG", "C.UTF-8");
        // As in the user's own terminal. Under "dumb", line editors such as Node's behave otherwise, and their tests
        // fail.
        env.put("TERM", "xterm");

        env.put("COPPICE_ATTEMPT", spec.id());

        env.putAll(tools.env());
        if (sandbox.network().mode() != NetworkMode.HOST) {
            // Development servers print these as their address.
            List.of("NO_PROXY", "no_proxy").forEach(name -> env.merge(name, ",0.0.0.0," + hostname, String::concat));
            env.put("NODE_USE_ENV_PROXY", "1");
        }
        env.putAll(sandbox.env());
        return env;
    }

    /** Where the worktree is not at the checkout's path, a folder of the checkout gives way to the worktree's own. */
    private Stream<Path> inWorktree(List<Path> path, Path worktree) {
        Path checkout = sandbox.checkout();
        return path.stream()
                .map(entry ->
                        entry.startsWith(checkout) && !sandbox.home().path().startsWith(checkout)
                                ? worktree.resolve(checkout.relativize(entry))
                                : entry);
    }
}
