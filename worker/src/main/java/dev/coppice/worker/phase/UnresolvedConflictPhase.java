package dev.coppice.worker.phase;

import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.worktree.SnapshotImportResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Fails a turn whose finished work holds an unresolved conflict, even if the check has passed. */
public record UnresolvedConflictPhase(Path savedSnapshot, ResultMasker masker) implements TurnPhase {

    @Override
    public Phase phase() {
        return Phase.SNAPSHOT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException {
        Optional<String> conflict = SnapshotImportResult.read(savedSnapshot).describeConflicts(masker);
        return conflict.isPresent() ? progress.stop(unresolved(conflict.get())) : progress.proceed();
    }

    @Override
    public PhaseResult.Stop afterStop(PhaseResult.Stop stop) throws IOException {
        TurnProgress progress = stop.progress();
        Verdict verdict = stop.verdict();
        if (verdict.ending() != Ending.NO_CHANGES && progress.phase().compareTo(Phase.SNAPSHOT) <= 0) {
            return stop;
        }
        Optional<String> conflict = SnapshotImportResult.read(savedSnapshot).describeConflicts(masker);
        if (conflict.isEmpty()) {
            return stop;
        }
        if (verdict.ending() == Ending.NO_CHANGES) {
            return progress.stop(unresolved(conflict.get()));
        }
        // The ending stays, so that a failed check can still be repaired. A repair is told only the check's output.
        Findings findings = progress.findings();
        CheckResult check = findings.check();
        CheckResult noted = check == null
                ? null
                : new CheckResult(check.passed(), check.exitCode(), check.output() + "\nCoppice: " + conflict.get());
        return progress.with(findings.with(findings.work(), noted))
                .stop(Verdict.of(verdict.ending(), verdict.reason() + "; " + conflict.get()));
    }

    private static Verdict unresolved(String conflict) {
        return Verdict.of(Ending.FAILED, conflict + "; reply to have it resolved");
    }
}
