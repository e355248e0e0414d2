package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.ChangeFinder;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jgit.util.LRUMap;
import org.jspecify.annotations.Nullable;

/** What accepting an attempt would do now, by the branches as they are. Every call blocks. */
public final class AttemptChangeCache {

    private static final int CACHED_CHANGES = 256;

    private final Supplier<Map<String, String>> environment;
    private final Function<String, ResultLineage> lineages;
    private final Map<CacheKey, Change> cache = Collections.synchronizedMap(new LRUMap<>(16, CACHED_CHANGES));

    /** It holds commits and no branch names, so a cached change never goes stale. */
    private record CacheKey(
            ResultLineage lineage, String tip, @Nullable String target) {}

    /** {@code lineages} takes an attempt's id. */
    public AttemptChangeCache(Supplier<Map<String, String>> environment, Function<String, ResultLineage> lineages) {
        this.environment = environment;
        this.lineages = lineages;
    }

    /** For the attempt's own target, unless {@code into} names another. It must have a commit. */
    public Change of(TaskJson task, AttemptJson attempt, @Nullable String into) throws IOException {
        Optional<String> target = tip(task, into == null ? attempt.target() : into);
        if (into != null && target.isEmpty()) {
            throw Refusal.badInput("there is no branch '" + TerminalText.line(into, 80) + "'; name another target");
        }
        return of(attempt, commitOf(task, attempt), target.orElse(null));
    }

    /** The tip of its branch, with whatever the user has committed there. Without a branch, what the agent left. */
    public String commitOf(TaskJson task, AttemptJson attempt) throws IOException {
        String saved = attempt.commit();
        String commit = tip(task, attempt.branch()).orElse(saved == null ? task.baseOf(attempt.id()) : saved);
        RepositoryPresenceCheck.at(Path.of(task.repo()), environment.get()).requireCommit(commit);
        return commit;
    }

    private Optional<String> tip(TaskJson task, @Nullable String branch) throws IOException {
        return branch == null || branch.indexOf('\0') >= 0
                ? Optional.empty()
                : HostGit.in(Path.of(task.repo()), environment.get())
                        .ask("show-ref", "--verify", "--hash", "refs/heads/" + branch);
    }

    Change of(AttemptJson attempt, String tip, @Nullable String target) throws IOException {
        CacheKey key = new CacheKey(lineages.apply(attempt.id()), tip, target);
        Change change = cache.get(key);
        if (change == null) {
            try (ScratchMerger merger = ScratchMerger.open(key.lineage().repo(), environment.get())) {
                change = new ChangeFinder(merger, key.lineage(), tip).to(target);
            }
            // A synthetic start is on no ref, and git may have pruned it by the next time.
            if (!change.start().isSynthetic()) {
                cache.put(key, change);
            }
        }
        return change;
    }
}
