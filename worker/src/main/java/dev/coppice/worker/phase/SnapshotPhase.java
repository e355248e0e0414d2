package dev.coppice.worker.phase;

import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.CommitSummary;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.worktree.SnapshotImportResult;
import dev.coppice.worker.worktree.WorktreeSaver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Puts the agent's work on its branch, however the agent ended. */
public record SnapshotPhase(TurnSpec spec, StepRunner steps, WorktreeSaver saver, HostGit git, ResultMasker masker)
        implements TurnPhase {

    @Override
    public Phase phase() {
        return Phase.SNAPSHOT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        return save(progress).proceed();
    }

    @Override
    public PhaseResult.Stop afterStop(PhaseResult.Stop stop) throws IOException, InterruptedException {
        return stop.progress().phase() == Phase.AGENT ? save(stop.progress()).stop(stop.verdict()) : stop;
    }

    private TurnProgress save(TurnProgress progress) throws IOException, InterruptedException {
        SnapshotImportResult saved = saver.save(
                steps.result(AgentPhase.STEP).filter(StepResult::overDisk).isPresent());
        Findings findings = progress.findings().withWarnings(saved.warnings());
        SavedWork work = saved.work();
        if (work == null) {
            return progress.with(findings);
        }
        // A secret whose value is not known cannot be ruled out.
        List<String> leaked = Stream.concat(
                        work.leakedSecrets().stream(),
                        spec.sandbox().secrets().stream()
                                .filter(name -> !masker.secrets().containsKey(name)))
                .toList();
        List<String> unresolved = Stream.of(saved.conflicts(), saved.unapplied())
                .flatMap(files -> masker.lines(files).stream())
                .distinct()
                .toList();
        SavedWork reported = new SavedWork(
                work.branch(),
                work.commit(),
                work.files(),
                work.added(),
                work.deleted(),
                leaked,
                unresolved,
                commits(work));
        return progress.with(findings.with(reported, findings.check()).withWarnings(warningsAbout(reported)));
    }

    private List<CommitSummary> commits(SavedWork work) throws IOException {
        // A subject may hold a secret, and cannot be masked without its value.
        if (!masker.secrets().keySet().containsAll(spec.sandbox().secrets())) {
            return List.of();
        }
        return git.run(
                        "rev-list",
                        "--first-parent",
                        "--reverse",
                        "--no-commit-header",
                        "--encoding=UTF-8",
                        "--max-count=" + SavedWork.MOST_COMMITS,
                        "--format=%H %s",
                        work.commit(),
                        "^" + spec.repository().start(),
                        "--")
                .lines()
                .map(line -> line.split(" ", 2))
                .filter(parts -> parts.length == 2 && Snapshot.isObjectId(parts[0]))
                .map(parts -> new CommitSummary(parts[0], masker.line(parts[1])))
                .toList();
    }

    private List<String> warningsAbout(SavedWork work) {
        List<String> warnings = new ArrayList<>();
        for (String name : work.leakedSecrets()) {
            warnings.add("the branch's commits " + (masker.secrets().containsKey(name) ? "contain" : "may contain")
                    + " the secret " + name + "; do not push it");
        }
        RepositorySpec repository = spec.repository();
        if (repository.branchExists() && work.commit().equals(repository.start())) {
            warnings.add("turn " + spec.turn() + " changed nothing");
        } else if (repository.branchExists() && !work.branch().equals(repository.branch())) {
            warnings.add(repository.branch() + " is checked out or has moved, so the work went on in " + work.branch());
        }
        return warnings;
    }
}
