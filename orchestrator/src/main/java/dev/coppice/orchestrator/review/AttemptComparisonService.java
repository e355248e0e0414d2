package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.TaskJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jgit.util.LRUMap;

/** Compares a task's attempts with each other, with their target and with other results. Every call blocks. */
public final class AttemptComparisonService {

    private static final int CACHED_TRIAL_MERGES = 2048;

    private final Supplier<Map<String, String>> environment;
    private final Function<String, List<TaskJson>> unreviewed;
    private final AttemptChangeCache previews;

    private final DiffReader diffs;

    // Keyed by commits, so it never goes stale.
    private final Map<CommitRange, List<String>> trials =
            Collections.synchronizedMap(new LRUMap<>(16, CACHED_TRIAL_MERGES));

    /** {@code unreviewed} lists the tasks of a repository that wait for review, newest first. */
    public AttemptComparisonService(
            Supplier<Map<String, String>> environment,
            Function<String, List<TaskJson>> unreviewed,
            AttemptChangeCache previews) {
        this.previews = previews;
        this.environment = environment;
        this.unreviewed = unreviewed;
        this.diffs = new DiffReader(environment);
    }

    public AttemptChangeCache previews() {
        return previews;
    }

    /** The diff pages and patches share this reader, and so its cache. */
    public DiffReader diffs() {
        return diffs;
    }

    /** What cannot be read, such as a deleted repository, becomes a note. */
    public ComparisonJson compare(TaskJson task) {
        return compare(task, unreviewed.apply(task.repo()));
    }

    /** As {@link #compare}, without the conflicts with other tasks, which do not bear on the rank. */
    public ComparisonJson rank(TaskJson task) {
        return compare(task, List.of());
    }

    private ComparisonJson compare(TaskJson task, List<TaskJson> others) {
        Map<String, String> variables = environment.get();
        try (ResultPairConflictFinder merges = new ResultPairConflictFinder(Path.of(task.repo()), variables, trials)) {
            return new ComparisonBuilder(task, variables, previews, merges, diffs).build(others);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
