package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.attempt.LastSavedWorktree;
import dev.coppice.worker.attempt.WorktreeReadyMarker;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.worktree.WorktreeCreator;
import dev.coppice.worker.worktree.WorktreeResetter;
import dev.coppice.worker.worktree.WorktreeSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Creates the worktree, or restores the one that the last turn left to what that turn saved. */
public record WorktreePhase(
        int turn,
        AttemptFolder folder,
        WorktreeCreator creator,
        WorktreeResetter restorer,
        boolean overlayWanted,
        boolean atOwnPath,
        Step.Stopper stop)
        implements TurnPhase {
    private static final WorktreeReadyMarker REUSED = new WorktreeReadyMarker(false, null);

    @Override
    public Phase phase() {
        return Phase.PREPARE;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        Optional<WorktreeReadyMarker> prepared = folder.readPreparedWorktree(turn);
        if (prepared.isPresent()) {
            return proceed(progress, prepared.get());
        }
        // Work that is not on the branch must stay as it is.
        if (folder.mayHoldAgentWork(turn)) {
            return finish(progress, REUSED);
        }
        Optional<LastSavedWorktree> checkpoint = Journal.read(folder.checkpoint(), LastSavedWorktree.class);
        if (checkpoint.isPresent()) {
            StepResult restored = restorer.restore(checkpoint.get());
            return restored.succeeded() ? finish(progress, REUSED) : fail(progress, restored);
        }
        WorktreeSource.Result created = creator.create(stop);
        if (created instanceof WorktreeSource.Result.Filled filled) {
            return finish(progress, new WorktreeReadyMarker(true, filled.checkoutTree()));
        }
        if (created instanceof WorktreeSource.Result.Failed failed) {
            return fail(progress, failed.step());
        }
        throw new IllegalStateException("no source had a worktree");
    }

    private PhaseResult finish(TurnProgress progress, WorktreeReadyMarker prepared) throws IOException {
        Journal.write(folder.preparedWorktree(turn), prepared);
        return proceed(progress, prepared);
    }

    private PhaseResult proceed(TurnProgress progress, WorktreeReadyMarker prepared) {
        List<String> warnings = new ArrayList<>();
        if (prepared.created() && overlayWanted && !folder.hasOverlay()) {
            warnings.add("the worktree is a plain checkout, as no overlay could be made; see `coppice doctor`");
        }
        if (prepared.created() && !atOwnPath) {
            warnings.add("the worktree is at " + SandboxPaths.WORKSPACE
                    + ", as the sandbox needs your checkout's own path for something else");
        }
        return progress.with(progress.findings().withWarnings(warnings)).proceed();
    }

    private static PhaseResult fail(TurnProgress progress, StepResult step) {
        return progress.stop(step.failure("making the worktree"), step);
    }
}
