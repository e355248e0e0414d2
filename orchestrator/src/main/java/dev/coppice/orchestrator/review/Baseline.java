package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.worker.workspace.HostGit;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the commit against which a result shows only its own changes. Blocks. */
public final class Baseline {
    private Baseline() {}

    /** A first turn cannot have been handed a conflict, which spares it a call of git. */
    public static String of(TaskJson task, AttemptJson attempt) throws IOException {
        String commit = attempt.commit();
        return commit == null || attempt.turn() <= 1
                ? task.baseOf(attempt.id())
                : of(Path.of(task.repo()), task.baseOf(attempt.id()), task.baseBranch(), commit);
    }

    /**
     * The task's base or, once the result has resolved a conflict, the commit of the target that it merged. That counts
     * only if Coppice pinned it and the target has it: otherwise an agent could hide changes behind a merge of its own.
     */
    public static String of(Path repo, String base, @Nullable String target, String commit) throws IOException {
        HostGit git = HostGit.in(repo, System.getenv());
        String merges = git.ask("rev-list", "--first-parent", "--merges", "--parents", "-20", base + ".." + commit)
                .orElse("");
        for (String line : merges.lines().toList()) {
            String merged = line.substring(line.lastIndexOf(' ') + 1);
            if (target != null
                    && git.isPinned(merged)
                    && git.isAncestor(merged, "refs/heads/" + target)
                    && !git.isAncestor(merged, base)) {
                return merged;
            }
        }
        return base;
    }
}
