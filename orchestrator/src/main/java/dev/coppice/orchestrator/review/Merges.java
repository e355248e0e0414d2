package dev.coppice.orchestrator.review;

import dev.coppice.worker.workspace.MergeBench;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Trial merges of two results, by the engine that accepting uses. Git starts only for a pair that is new. */
final class Merges implements Closeable {

    private final Path repo;
    private final Map<String, String> environment;
    private final Map<Diffs.Range, List<String>> known;
    private @Nullable MergeBench bench;

    Merges(Path repo, Map<String, String> environment, Map<Diffs.Range, List<String>> known) {
        this.repo = repo;
        this.environment = environment;
        this.known = known;
    }

    List<String> conflicts(String ours, String theirs) throws IOException {
        Diffs.Range pair = new Diffs.Range(repo, ours, theirs);
        List<String> conflicts = known.get(pair);
        if (conflicts == null) {
            if (bench == null) {
                bench = MergeBench.open(repo, environment);
            }
            conflicts = bench.merge(ours, theirs).conflicts();
            known.put(pair, conflicts);
        }
        return conflicts;
    }

    @Override
    public void close() throws IOException {
        if (bench != null) {
            bench.close();
        }
    }
}
