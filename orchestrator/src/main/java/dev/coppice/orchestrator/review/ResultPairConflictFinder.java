package dev.coppice.orchestrator.review;

import dev.coppice.worker.git.ScratchMerger;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Trial merges of two results, by the engine that accepting uses. Git starts only for a pair that is new. */
final class ResultPairConflictFinder implements Closeable {

    private final Path repo;
    private final Map<String, String> environment;
    private final Map<CommitRange, List<String>> cache;
    private @Nullable ScratchMerger merger;

    ResultPairConflictFinder(Path repo, Map<String, String> environment, Map<CommitRange, List<String>> cache) {
        this.repo = repo;
        this.environment = environment;
        this.cache = cache;
    }

    List<String> conflicts(String ours, String theirs) throws IOException {
        CommitRange pair = new CommitRange(repo, ours, theirs);
        List<String> conflicts = cache.get(pair);
        if (conflicts == null) {
            if (merger == null) {
                merger = ScratchMerger.open(repo, environment);
            }
            conflicts = merger.merge(ours, theirs).conflicts();
            cache.put(pair, conflicts);
        }
        return conflicts;
    }

    @Override
    public void close() throws IOException {
        if (merger != null) {
            merger.close();
        }
    }
}
