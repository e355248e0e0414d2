package dev.coppice.orchestrator.change;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.change.Change.Start;
import dev.coppice.worker.git.ScratchMerger;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out a result's {@link Change}. Blocks. */
public final class ChangeFinder {

    private final ScratchMerger merger;
    private final ResultCommitHistory work;
    private final CommitGraph graph;

    public ChangeFinder(ScratchMerger merger, ResultLineage lineage, String tip) throws IOException {
        this.merger = merger;
        work = ResultCommitHistory.read(merger, lineage, tip);
        graph = work.graph();
    }

    /** {@code target} is a commit. Without one, the change is all of the work. */
    public Change to(@Nullable String target) throws IOException {
        List<String> shared = target == null ? List.of() : merger.mergeBases(target, work.tip());
        ChangeStartFinder.Found found =
                new ChangeStartFinder(merger, work, target == null ? work.root() : target, shared).find();
        List<String> foreign = foreign();
        Change.Merge merge = target == null ? null : merge(found, target, shared, foreign);
        boolean landed = merge != null && merge.landed();
        return new Change(
                work.tip(),
                found.start(),
                landed ? lastStart() : saveIfSynthetic(found.start()),
                merge,
                work.includes(found.landed()),
                !landed && graph.has(found.landed()),
                steps(found.start(), foreign),
                foreign);
    }

    private Change.Merge merge(ChangeStartFinder.Found found, String target, List<String> shared, List<String> foreign)
            throws IOException {
        Start start = found.start();
        ScratchMerger.Merged result =
                merger.withMergeAttributes(merger.apply(start.commit(), work.tip(), target), work.tip(), target);
        boolean keepsHistory = shared.stream()
                .filter(graph::has)
                .allMatch(commit -> start.parents().stream().anyMatch(parent -> graph.reaches(parent, commit))
                        && found.revertedStages().stream().noneMatch(stage -> graph.reaches(commit, stage)));
        for (String commit : foreign) {
            keepsHistory &= shared.contains(commit) || merger.git().isAncestor(commit, target);
        }
        return new Change.Merge(
                target,
                result,
                merger.changesNothing(result, target),
                keepsHistory,
                shared.equals(List.of(start.commit())));
    }

    private List<String> foreign() throws IOException {
        Set<String> foreign = new LinkedHashSet<>(List.of(work.root()));
        String snapshot = work.snapshot();
        // Its commit would bring a file of the user's that the work has taken out again, and that no diff shows.
        if (snapshot != null
                && !new HashSet<>(merger.changedFiles(work.root(), work.tip()))
                        .containsAll(merger.changedFiles(work.root(), snapshot))) {
            foreign.add(snapshot);
        }
        for (ResultLineage.TurnCommit turn : work.turns()) {
            foreign.addAll(turn.merged());
            String handed = turn.handed();
            if (handed != null) {
                // A synthetic one only repeats the files of its first parent, the target.
                List<String> parents = graph.parents(handed);
                boolean synthetic = parents.size() > 1 && merger.treeOf(handed).equals(merger.treeOf(parents.get(0)));
                foreign.add(synthetic ? parents.get(0) : handed);
            }
        }
        return List.copyOf(foreign);
    }

    /** Where the landing of this very commit began, or else all of the work does. */
    private String lastStart() throws IOException {
        List<LandingJson> landings = work.lineage().landings();
        for (int index = landings.size() - 1; index >= 0; index--) {
            LandingJson landing = landings.get(index);
            if (landing.commit().equals(work.tip())
                    && merger.git().ask("cat-file", "-e", landing.from()).isPresent()) {
                return landing.from();
            }
        }
        return saveIfSynthetic(new ChangeStartFinder(merger, work, work.root(), List.of())
                .find()
                .start());
    }

    /** Diffs are read from the user's repository, so a synthetic start is put there, on no ref. */
    private String saveIfSynthetic(Start start) throws IOException {
        if (start.isSynthetic()) {
            merger.keep(start.commit(), start.parents());
        }
        return start.commit();
    }

    /** The commits that a rebase replays: only the tip, if one of the others must not reach the target. */
    private List<String> steps(Start start, List<String> foreign) {
        List<String> steps = graph.firstParents();
        start.parents().forEach(parent -> steps.retainAll(graph.descendants(parent)));
        steps.remove(start.commit());
        return steps.isEmpty() || (steps.contains(work.snapshot()) && foreign.contains(work.snapshot()))
                ? List.of(work.tip())
                : steps;
    }
}
