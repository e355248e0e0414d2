package dev.coppice.worker.worktree;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.PooledOrSharedWorktree;
import dev.coppice.worker.git.template.TemplateRefsWriter;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Gives a cached tree the attempt's refs and branch, and updates its files to the turn's start. */
public record PooledOrSharedWorktreeUpdater(
        RepositorySpec repository, AttemptFolder folder, SandboxLayout layout, GitStepRunner git) {

    /** The files and repository of {@code tree} must be in the attempt's folder already. */
    WorktreeSource.Result adapt(PooledOrSharedWorktree tree, Step.Stopper stop)
            throws IOException, InterruptedException {
        TemplateRefsWriter.copyInto(folder.git(), layout.turnFiles(), repository.branch(), tree.commit());
        if (repository.start().equals(tree.commit()) && !layout.template().hasSubmodules()) {
            return WorktreeSource.Result.Filled.from(tree.out());
        }
        // An overlay's files and a pooled tree's can each be tried in one turn.
        String step = folder.hasOverlay() ? "move-overlay" : "move";
        StepResult moved = git.runAs(step, "move", Phase.PREPARE, Map.of("FROM", tree.commit()), List.of(), stop);
        if (moved.succeeded()) {
            return WorktreeSource.Result.Filled.from(git.out(step));
        }
        return moved.stopped() == null
                ? new WorktreeSource.Result.Unavailable()
                : new WorktreeSource.Result.Failed(moved);
    }
}
