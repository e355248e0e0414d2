package dev.coppice.worker.worktree;

import dev.coppice.worker.attempt.LastSavedWorktree;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Resets a worktree to a checkpoint, which undoes what a check wrote and reopens unresolved conflicts. */
public record WorktreeResetter(GitStepRunner git) {
    public StepResult restore(LastSavedWorktree checkpoint) throws IOException, InterruptedException {
        return git.run(
                "restore",
                Phase.PREPARE,
                Map.of("KEPT_COMMIT", checkpoint.commit(), "KEPT_TREE", checkpoint.tree()),
                List.of(),
                Step.Stopper.NEVER);
    }
}
