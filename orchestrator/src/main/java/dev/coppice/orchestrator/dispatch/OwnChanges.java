package dev.coppice.orchestrator.dispatch;

import dev.coppice.orchestrator.review.Baseline;
import dev.coppice.orchestrator.review.ChangedFile;
import dev.coppice.orchestrator.review.Diffs;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.Work;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sizes a result that has merged its target by its own changes, as its diff shows them. Blocks. */
public final class OwnChanges {
    private static final Logger LOG = LoggerFactory.getLogger(OwnChanges.class);

    private OwnChanges() {}

    /** A size that cannot be measured stays as the worker found it. */
    public static AttemptResult measure(RepositorySpec source, AttemptResult result) {
        Work work = result.findings().work();
        if (work == null || !source.branchExists()) {
            return result;
        }
        try {
            String from = Baseline.of(source.root(), source.base(), source.baseBranch(), work.commit());
            return from.equals(source.base())
                    ? result
                    : result.with(result.findings()
                            .with(
                                    resized(work, new Diffs.Range(source.root(), from, work.commit())),
                                    result.findings().check()));
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot measure {}", work.branch(), e);
            return result;
        }
    }

    private static Work resized(Work work, Diffs.Range range) throws IOException {
        List<ChangedFile> files = new Diffs().files(range, 0, Integer.MAX_VALUE).files();
        return new Work(
                work.branch(),
                work.commit(),
                files.size(),
                files.stream().mapToLong(ChangedFile::added).sum(),
                files.stream().mapToLong(ChangedFile::deleted).sum(),
                work.leakedSecrets(),
                work.conflicts());
    }
}
