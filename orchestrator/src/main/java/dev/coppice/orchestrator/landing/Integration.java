package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.worker.workspace.MergeBench;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the commit that a target would move to, on a merge bench. */
final class Integration {
    private final MergeBench bench;
    private final Map<String, String> identity;

    /** {@code identity} holds git's variables for the user. */
    Integration(MergeBench bench, Map<String, String> identity) {
        this.bench = bench;
        this.identity = identity;
    }

    /** A commit that descends from the target, or the files in the way of one. */
    sealed interface Outcome {
        record Ready(String commit) implements Outcome {}

        record Conflict(List<String> files) implements Outcome {}
    }

    Outcome of(Strategy strategy, String target, String tip, String title, String branch) throws IOException {
        if (bench.git().isAncestor(tip, target)) {
            return new Outcome.Ready(target);
        }
        if (strategy != Strategy.SQUASH && bench.git().isAncestor(target, tip)) {
            return new Outcome.Ready(tip);
        }
        if (strategy == Strategy.REBASE) {
            return rebase(target, tip);
        }
        MergeBench.Merged merged = bench.merge(target, tip);
        if (!merged.clean()) {
            return new Outcome.Conflict(merged.conflicts());
        }
        if (strategy == Strategy.MERGE) {
            return new Outcome.Ready(bench.commit(
                    merged.tree(), List.of(target, tip), "Merge branch '" + branch + "'\n\n" + title + "\n", identity));
        }
        return new Outcome.Ready(
                merged.tree().equals(treeOf(target))
                        ? target
                        : bench.commit(merged.tree(), List.of(target), title + "\n", identity));
    }

    private Outcome rebase(String target, String tip) throws IOException {
        if (!bench.git().run("rev-list", "--merges", "-1", target + ".." + tip).isEmpty()) {
            throw Refusal.badInput(
                    "the branch holds a merge, whose own changes a rebase would drop; accept it by merge or squash");
        }
        String head = target;
        for (String commit : bench.git()
                .run("rev-list", "--reverse", target + ".." + tip)
                .lines()
                .toList()) {
            // Our files on the commit's own parent make that parent the merge base, which is a cherry-pick.
            MergeBench.Merged picked =
                    bench.merge(bench.commit(treeOf(head), List.of(commit + "^"), "", identity), commit);
            if (!picked.clean()) {
                return new Outcome.Conflict(picked.conflicts());
            }
            if (!picked.tree().equals(treeOf(head))) {
                String[] parts = bench.git()
                        .run("log", "-1", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", commit)
                        .split("\0", 4);
                Map<String, String> author = new HashMap<>(identity);
                author.putAll(Map.of(
                        "GIT_AUTHOR_NAME", parts[0], "GIT_AUTHOR_EMAIL", parts[1], "GIT_AUTHOR_DATE", "@" + parts[2]));
                head = bench.commit(picked.tree(), List.of(head), parts[3], author);
            }
        }
        return new Outcome.Ready(head);
    }

    String treeOf(String commit) throws IOException {
        return bench.git().run("rev-parse", commit + "^{tree}");
    }
}
