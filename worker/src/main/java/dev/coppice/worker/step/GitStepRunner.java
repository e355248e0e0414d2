package dev.coppice.worker.step;

import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs actions of Coppice's git scripts as silent steps, in a sandbox with no network, home or secret. */
public final class GitStepRunner {
    private final StepRunner steps;
    private final SandboxLaunchFactory sandboxes;

    public GitStepRunner(StepRunner steps, SandboxLaunchFactory sandboxes) {
        this.steps = steps;
        this.sandboxes = sandboxes;
    }

    /** The step is named after the action. */
    public StepResult run(
            String action, Phase phase, Map<String, String> variables, List<Mount> mounts, Step.Stopper stop)
            throws IOException, InterruptedException {
        return runAs(action, action, phase, variables, mounts, stop);
    }

    /** For an action that runs more than once in a turn. */
    public StepResult runAs(
            String name,
            String action,
            Phase phase,
            Map<String, String> variables,
            List<Mount> mounts,
            Step.Stopper stop)
            throws IOException, InterruptedException {
        IoSupplier<SandboxLaunch> launch = () -> sandboxes.git(action, variables, mounts, scratch(name));
        return steps.run(new Step(name, phase, "git", null, StreamFormat.TEXT, null, launch, stop));
    }

    /** For an action that the caller runs as a logged step of its own. */
    public SandboxLaunch launch(String action, List<Mount> mounts) throws IOException {
        return sandboxes.git(action, Map.of(), mounts, scratch(action));
    }

    public Path scratch(String name) {
        return steps.folderOf(name).resolve("scratch");
    }

    /** Where a step leaves its results. */
    public Path out(String name) {
        return scratch(name).resolve("out");
    }
}
