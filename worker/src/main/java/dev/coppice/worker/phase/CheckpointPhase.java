package dev.coppice.worker.phase;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.attempt.LastSavedWorktree;
import dev.coppice.worker.attempt.WorktreeReadyMarker;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.setup.SpareSetupInstaller;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.worktree.WorktreeResetter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Records the files of a new worktree as setup and the trial of the guards left them, so that they do not pass for the agent's work. */
public record CheckpointPhase(
        TurnSpec spec,
        AttemptFolder folder,
        GitStepRunner git,
        HostGit hostGit,
        WorktreeResetter restorer,
        @Nullable SpareSetupInstaller spare)
        implements TurnPhase {
    private static final String STEP = "mark";

    @Override
    public Phase phase() {
        return spec.setup() == null ? Phase.PREPARE : Phase.SETUP;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        Optional<WorktreeReadyMarker> worktree = folder.unusedWorktree(spec.turn());
        if (worktree.isEmpty()) {
            return progress.proceed();
        }
        String start = spec.repository().start();
        String setupTree = mark()
                ? Snapshot.treeIn(git.out(STEP)).orElse(null)
                : worktree.get().checkoutTree();
        LastSavedWorktree checkpoint = new LastSavedWorktree(start, requireNonNullElse(setupTree, start), setupTree);
        Journal.write(folder.checkpoint(), checkpoint);
        // A new worktree, too, must show the conflicts that the last turn left.
        if (spec.repository().branchExists()
                && hostGit.run("cat-file", "commit", start).contains("\nUnresolved-conflict: ")) {
            StepResult restored = restorer.restore(checkpoint);
            if (!restored.succeeded()) {
                return progress.stop(Verdict.of(Ending.FAILED, restored.error()));
            }
        }
        return progress.proceed();
    }

    /** False if git sees the files as they were checked out, or could not record them. */
    private boolean mark() throws IOException, InterruptedException {
        boolean triedGuards = spec.agent().setup().preflight() != null;
        if (!triedGuards && (spec.setup() == null || (spare != null && spare.isKnownInvisibleToGit()))) {
            return false;
        }
        boolean marked = git.run(STEP, Phase.SETUP, Map.of(), List.of(), Step.Stopper.NEVER)
                .succeeded();
        if (marked
                && !triedGuards
                && spare != null
                && Files.exists(git.out(STEP).resolve("unchanged"))) {
            spare.noteInvisibleToGit();
        }
        return marked;
    }
}
