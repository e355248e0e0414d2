package dev.coppice.orchestrator.change;

import dev.coppice.orchestrator.task.SavedWorkCommitMessage;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.git.checkout.UncommittedWorkSaver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A result's commits, with what its lineage says of them.
 *
 * @param root the newest commit beneath the work
 * @param snapshot the user's uncommitted work, if the result builds on that
 * @param stages where a turn ended or another task began, oldest first
 */
record ResultCommitHistory(
        ResultLineage lineage,
        String tip,
        String root,
        @Nullable String snapshot,
        CommitGraph graph,
        List<String> stages) {

    /** Blocks. */
    static ResultCommitHistory read(ScratchMerger merger, ResultLineage lineage, String tip) throws IOException {
        boolean dirty = lineage.dirty() && UncommittedWorkSaver.isSnapshot(merger.git(), lineage.base());
        // It is not the base itself where the user has rewritten the branch.
        String root = merger.git()
                .ask("merge-base", dirty ? lineage.base() + "^" : lineage.base(), tip)
                .orElse(lineage.base());
        CommitGraph graph = new CommitGraph(merger.git(), root, tip);
        Set<String> stages = new HashSet<>(Set.of(lineage.base()));
        lineage.followed().forEach(followed -> stages.add(followed.commit()));
        lineage.turns().forEach(turn -> stages.add(turn.commit()));
        lineage.landings().forEach(landing -> stages.add(landing.commit()));
        if (!stages.containsAll(graph.commits())) {
            List<String> merged = lineage.turns().stream()
                    .filter(turn -> graph.has(turn.commit()))
                    .flatMap(turn -> turn.merged().stream())
                    .toList();
            unrecordedStages(merger, lineage, graph, root, tip).stream()
                    .filter(commit -> merged.stream().noneMatch(theirs -> graph.reaches(theirs, commit)))
                    .forEach(stages::add);
        }
        return new ResultCommitHistory(
                lineage,
                tip,
                root,
                dirty && graph.has(lineage.base()) ? lineage.base() : null,
                graph,
                graph.commits().stream().filter(stages::contains).toList());
    }

    /**
     * After a rebase every commit, since a reset may have left only some on the target. Otherwise the ends of turns that
     * are not on record, as those of another data folder.
     */
    private static List<String> unrecordedStages(
            ScratchMerger merger, ResultLineage lineage, CommitGraph graph, String root, String tip)
            throws IOException {
        return lineage.landings().stream().anyMatch(landing -> "rebase".equals(landing.strategy()))
                ? graph.firstParents()
                : merger.git()
                        .run("rev-list", "--first-parent", "--grep=^" + SavedWorkCommitMessage.MARK, tip, "^" + root)
                        .lines()
                        .toList();
    }

    List<ResultLineage.TurnCommit> turns() {
        return lineage.turns().stream().filter(turn -> graph.has(turn.commit())).toList();
    }

    /** The commits that its turns took in, and that are not its own. */
    Set<String> merged() {
        Set<String> merged = new LinkedHashSet<>();
        for (ResultLineage.TurnCommit turn : turns()) {
            merged.addAll(turn.merged());
            Optional.ofNullable(turn.handed()).ifPresent(merged::add);
        }
        return merged;
    }

    /** In words, the work beneath the attempt's own that lies above the stage {@code landed}. */
    List<String> includes(String landed) {
        List<String> names = new ArrayList<>();
        if (snapshot != null && !graph.reaches(landed, snapshot)) {
            names.add("your uncommitted work");
        }
        lineage.followed().stream()
                .filter(followed -> graph.has(followed.commit()) && !graph.reaches(landed, followed.commit()))
                .forEach(followed -> names.add("the work of task " + followed.task()));
        return names;
    }
}
