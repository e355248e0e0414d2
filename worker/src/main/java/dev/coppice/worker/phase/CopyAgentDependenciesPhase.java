package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Stands in for setup where there is none: copies an agent's home and dependency folders into a clean checkout. */
public record CopyAgentDependenciesPhase(
        AttemptFolder agent, AttemptFolder folder, GitStepRunner git, Step.Stopper stop) implements TurnPhase {
    /** Where {@code clean-check.sh} sees the agent's folders. */
    static final Path AGENT = Path.of("/run/coppice/agent");

    @Override
    public Phase phase() {
        return Phase.PREPARE;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        StepResult result = git.run(
                "carry",
                Phase.PREPARE,
                Map.of(),
                List.of(Mount.readOnly(agent.box(), AGENT), Mount.writable(folder.box(), Path.of("/box"))),
                stop);
        return result.succeeded()
                ? progress.proceed()
                : progress.stop(result.failure("copying the agent's dependencies"), result);
    }
}
