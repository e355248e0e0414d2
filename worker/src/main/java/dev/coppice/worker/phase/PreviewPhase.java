package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;

/** Runs a project's server on a published port, until it is told to stop or ends by itself. */
public record PreviewPhase(
        String command,
        PublishedPort port,
        AttemptFolder folder,
        StepRunner steps,
        SandboxLaunchFactory sandboxes,
        Step.Stopper stop)
        implements TurnPhase {
    private static final String SUBJECT = "the preview";

    @Override
    public Phase phase() {
        return Phase.CHECK;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        port.serve(folder);
        StepResult result = steps.run(new Step(
                "preview",
                Phase.CHECK,
                SUBJECT,
                "preview: " + command,
                StreamFormat.TEXT,
                null,
                () -> sandboxes.preview(command, port),
                stop));
        return progress.in(Phase.CHECK)
                .stop(
                        result.stopped() != null
                                ? result.stopped()
                                : Verdict.of(
                                        Ending.FAILED,
                                        new ServiceScript(folder)
                                                .failure(Phase.CHECK)
                                                .orElseGet(() -> result.exited(SUBJECT))),
                        result);
    }
}
