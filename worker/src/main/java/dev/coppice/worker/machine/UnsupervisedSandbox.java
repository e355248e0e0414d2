package dev.coppice.worker.machine;

import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.mounts.SystemFolders;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.sandbox.Bubblewrap;
import dev.coppice.worker.sandbox.SandboxPlan;
import dev.coppice.worker.sandbox.Seccomp;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a command of Coppice's own in a sandbox that has no supervisor or journal, and ends with the calling thread. */
public record UnsupervisedSandbox(SandboxHostPrograms machine) {
    /** Runs bash in a sandbox that has the system's folders, the given mounts and nothing else. */
    public HostCommand.Result<String> runBash(List<Mount> more, List<String> arguments, Duration limit)
            throws IOException {
        Path nothing = Path.of("/nonexistent");
        ReadableHostPaths readable = new ReadableHostPaths(nothing, List.of());
        machine.expose(readable);
        List<Mount> mounts = Stream.concat(
                        readable.mounts(nothing, nothing).stream().filter(SystemFolders::isNeededByGit), more.stream())
                .toList();
        return run(
                machine.plan(mounts, "probe", false),
                Map.of("PATH", machine.toolPath()),
                Stream.concat(Stream.of(machine.bash().toString()), arguments.stream())
                        .toList(),
                limit);
    }

    /** Any user of the machine can read {@code variables}. */
    public HostCommand.Result<String> run(
            SandboxPlan plan, Map<String, String> variables, List<String> command, Duration limit) throws IOException {
        List<String> options = Stream.concat(Bubblewrap.UNSUPERVISED.stream(), Bubblewrap.setting(variables).stream())
                .toList();
        return HostCommand.feed(
                Bubblewrap.command(plan, options, command),
                Map.of("PATH", machine.toolPath()),
                limit,
                Seccomp.filter(System.getProperty("os.arch")));
    }
}
