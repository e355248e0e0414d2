package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.change.ChangeFinder;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.DiffSize;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells what a turn made from what it merged of the user's branches, and records that for diffs and landings. Blocks. */
public record MergedWorkExaminer(TaskStore store, UserEnvironment user) {

    private static final Logger LOG = LoggerFactory.getLogger(MergedWorkExaminer.class);

    /** What cannot be worked out stays as the worker found it, but a merge that cannot be confirmed fails. */
    public TurnResult examine(AttemptId id, RepositorySpec spec, TurnResult result) {
        SavedWork work = result.findings().work();
        if (work == null) {
            return result;
        }
        Task task = store.read(tables -> tables.tasks().get(id.task()));
        Attempt attempt = task.attempt(id);
        try {
            HostGit git = HostGit.in(spec.root(), user.variables());
            Optional<String> handed = task.chosenTarget(attempt).map(LandingTarget::handed);
            boolean hasMerged = handed.isPresent() && git.isAncestor(handed.get(), work.commit());
            ResultLineage.TurnCommit commit = new ResultLineage.TurnCommit(
                    work.branch(), work.commit(), merged(git, spec, work), hasMerged ? handed.get() : null);
            List<ResultLineage.TurnCommit> commits = store.change(transaction -> {
                transaction.tables().landings().addTurn(id, commit);
                return transaction.tables().landings().turns(id);
            });
            TurnResult sized = result.with(result.findings()
                    .with(
                            resized(ResultLineage.of(spec.root(), spec.base(), commits), work),
                            result.findings().check()));
            return attempt.turn().instruction().merge() == null || hasMerged
                    ? sized
                    : failed(
                            sized,
                            "the agent did not merge the target, so the conflict stands; hand it over again, or reply");
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot examine {}", work.branch(), e);
            return attempt.turn().instruction().merge() == null
                    ? result
                    : failed(
                            result,
                            "cannot tell whether the agent merged the target ("
                                    + TerminalText.line(String.valueOf(e.getMessage()), 200) + "); hand it over again");
        }
    }

    /** The newest commits that the turn took in from the user's refs. Its own can be on none of those yet. */
    private static List<String> merged(HostGit git, RepositorySpec spec, SavedWork work) throws IOException {
        List<String> merged = new ArrayList<>();
        for (String line : git.run(
                        "rev-list",
                        "--boundary",
                        work.commit(),
                        "--not",
                        spec.start(),
                        "--exclude=coppice/*",
                        "--branches",
                        "--exclude=*/coppice/*",
                        "--remotes",
                        "--tags")
                .lines()
                .toList()) {
            String commit = line.substring(1);
            if (line.startsWith("-") && !commit.equals(spec.start()) && !git.isAncestor(commit, spec.start())) {
                merged.add(commit);
            }
        }
        return merged;
    }

    private SavedWork resized(ResultLineage own, SavedWork work) throws IOException {
        if (own.turns().stream().allMatch(turn -> turn.merged().isEmpty() && turn.handed() == null)) {
            return work;
        }
        try (ScratchMerger merger = ScratchMerger.open(own.repo(), user.variables())) {
            String from = new ChangeFinder(merger, own, work.commit()).to(null).shownFrom();
            DiffSize size = DiffSize.of(merger.git(), from, work.commit());
            return new SavedWork(
                    work.branch(),
                    work.commit(),
                    size.files(),
                    size.added(),
                    size.deleted(),
                    work.leakedSecrets(),
                    work.conflicts(),
                    work.commits());
        }
    }

    private static TurnResult failed(TurnResult result, String reason) {
        Ending ending = result.verdict().ending();
        return ending == Ending.DONE || ending == Ending.NO_CHANGES
                ? result.with(Verdict.of(Ending.FAILED, reason))
                : result;
    }
}
