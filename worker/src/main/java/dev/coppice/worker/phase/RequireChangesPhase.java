package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.worktree.SnapshotImportResult;
import java.io.IOException;

/** Stops a turn whose branch is not worth a check: it has no changes, or lacks some of the agent's. */
public record RequireChangesPhase(TurnSpec spec, AttemptFolder folder, HostGit git, ResultMasker masker)
        implements TurnPhase {

    @Override
    public Phase phase() {
        return Phase.SNAPSHOT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException {
        SnapshotImportResult saved = SnapshotImportResult.read(folder.saved(spec.turn()));
        if (!saved.withheld().isEmpty()) {
            return progress.in(Phase.SNAPSHOT)
                    .stop(
                            Verdict.of(
                                    Ending.FAILED,
                                    saved.describeConflicts(masker)
                                                    .map(found -> found + "; ")
                                                    .orElse("") + "the branch lacks the agent's changes to "
                                            + TerminalText.firstFew(masker.lines(saved.withheld()))
                                            + ", which only your git filter may store; copy them to your checkout yourself, or reply to have them undone"));
        }
        SavedWork work = saved.work();
        return work != null && work.files() > 0
                ? progress.proceed()
                : progress.stop(Verdict.of(Ending.NO_CHANGES, whyUnchanged()));
    }

    private String whyUnchanged() throws IOException {
        RepositorySpec repository = spec.repository();
        if (repository.branchExists()
                && git.run("rev-parse", repository.base() + "^{tree}", repository.start() + "^{tree}")
                                .lines()
                                .distinct()
                                .count()
                        > 1) {
            return "this turn undid the earlier changes, so the branch has the same files as the base";
        }
        return folder.holdsWorkOffTheBranch()
                ? "the agent changed nothing that can go on a branch"
                : "the agent finished without changing anything";
    }
}
