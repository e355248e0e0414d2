package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a list of phases in order. An exception stops the turn as any failure does, and loses no findings. */
public final class PhaseRunner {
    private static final Logger LOG = LoggerFactory.getLogger(PhaseRunner.class);

    private PhaseRunner() {}

    public static TurnResult run(List<TurnPhase> phases, TurnProgress start, AttemptFolder folder)
            throws InterruptedException {
        PhaseResult result = start.proceed();
        for (TurnPhase phase : phases) {
            try {
                result = result instanceof PhaseResult.Stop stop ? phase.afterStop(stop) : phase.run(result.progress());
            } catch (IOException | RuntimeException e) {
                result = result.progress().in(phase.phase()).stop(abort(e, folder));
            }
        }
        return result.progress()
                .toResult(result instanceof PhaseResult.Stop stop ? stop.verdict() : Verdict.of(Ending.DONE, null));
    }

    /** Kills the attempt's sandboxes, since none may go on unwatched, and returns the verdict for this exception. */
    public static Verdict abort(Exception cause, AttemptFolder folder) throws InterruptedException {
        LOG.warn("attempt {} failed", folder.root().getFileName(), cause);
        StepRunner.killAll(folder);
        String unsaved = Files.exists(folder.unsavedMark())
                ? "the work could not be put on a branch, and stays in " + folder.describeWorkspace()
                        + ", where a reply picks it up: "
                : "";
        return Verdict.of(Ending.FAILED, unsaved + ExceptionExplainer.explain(cause));
    }
}
