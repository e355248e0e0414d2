package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.ComparisonJson.Merge;
import dev.coppice.orchestrator.api.ComparisonJson.Names;
import dev.coppice.worker.workspace.MergeBench;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Trial merges in one repository, by the engine that accepting uses. Git starts only for a pair that is new. */
final class Merges implements Closeable {
    private final Path repo;
    private final Map<String, String> environment;
    private final Map<Diffs.Range, Trial> known;
    private @Nullable MergeBench bench;

    /** {@code contained} says that the first commit already has the second. */
    record Trial(boolean contained, boolean clean, List<String> conflicts) {
        Merge json() {
            return new Merge(contained ? Merge.MERGED : clean ? Merge.CLEAN : Merge.CONFLICT, Names.of(conflicts));
        }
    }

    Merges(Path repo, Map<String, String> environment, Map<Diffs.Range, Trial> known) {
        this.repo = repo;
        this.environment = environment;
        this.known = known;
    }

    Trial of(String ours, String theirs) throws IOException {
        Diffs.Range pair = new Diffs.Range(repo, ours, theirs);
        Trial trial = known.get(pair);
        if (trial == null) {
            if (bench == null) {
                bench = MergeBench.open(repo, environment);
            }
            MergeBench.Merged merged = bench.merge(ours, theirs);
            trial = new Trial(
                    merged.clean() && bench.git().isAncestor(theirs, ours), merged.clean(), merged.conflicts());
            known.put(pair, trial);
        }
        return trial;
    }

    @Override
    public void close() throws IOException {
        if (bench != null) {
            bench.close();
        }
    }
}
