package dev.coppice.worker.phase;

import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Tries the user's guard hooks as the agent would run them, and stops the turn if one cannot run. */
public record GuardPreflightPhase(
        String script, Duration limit, StepRunner steps, SandboxLaunchFactory sandboxes, Step.Stopper stop)
        implements TurnPhase {
    private static final String STEP = "preflight";
    private static final String SUBJECT = "the trial of the guard hooks";

    @Override
    public Phase phase() {
        return Phase.SETUP;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        Optional<Verdict> stopped = steps.stopBefore(STEP, stop);
        if (stopped.isPresent()) {
            return progress.stop(stopped.get());
        }
        StepResult result = steps.run(new Step(
                STEP,
                Phase.SETUP,
                SUBJECT,
                "preparing the agent",
                StreamFormat.TEXT,
                limit,
                () -> sandboxes.preflight(script),
                stop));
        return result.succeeded()
                ? progress.proceed()
                : progress.in(Phase.SETUP)
                        .stop(
                                result.stopped() == null
                                        ? Verdict.of(Ending.FAILED, result.lastLine())
                                        : result.stopped(),
                                result);
    }
}
