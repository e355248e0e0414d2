package dev.coppice.orchestrator.change;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.change.Change.Start;
import dev.coppice.worker.workspace.HostGit;
import dev.coppice.worker.workspace.MergeBench;
import dev.coppice.worker.workspace.UncommittedWork;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a result's {@link Change}. Git's merge base will not do as its start: a squash leaves no ancestry, and the
 * target may lack commits beneath the work. So the start begins at the work's root, and moves up past each of the user's
 * commits that the work merged, and past each stage of the work that the target has. Blocks.
 */
public final class ChangeFinder {

    /** Each costs a merge. */
    private static final int MOST_STAGES_BY_CONTENT = 20;

    private final MergeBench bench;
    private final HostGit git;
    private final Lineage lineage;
    private final String tip;
    private final String root;
    private final boolean hasSnapshot;
    private final CommitGraph graph;
    private final List<Lineage.Turn> turns;
    private final Map<String, Set<String>> landedIn = new HashMap<>();

    /** Where the start has got to, and the newest stage of the work that it holds. */
    private record Progress(Start start, String landed) {}

    public ChangeFinder(MergeBench bench, Lineage lineage, String tip) throws IOException {
        this.bench = bench;
        this.git = bench.git();
        this.lineage = lineage;
        this.tip = tip;
        hasSnapshot = lineage.dirty() && UncommittedWork.isSnapshot(git, lineage.base());
        String base = hasSnapshot ? lineage.base() + "^" : lineage.base();
        // It is not the base itself where the user has rewritten the branch.
        root = git.ask("merge-base", base, tip).orElse(lineage.base());
        graph = new CommitGraph(git, root, tip);
        turns = lineage.turns().stream()
                .filter(turn -> graph.has(turn.commit()))
                .toList();
    }

    /** {@code target} is a commit. Without one, the change is all of the work. */
    public Change to(@Nullable String target) throws IOException {
        List<String> shared = target == null ? List.of() : mergeBases(target, tip);
        Progress progress = advance(target, shared);
        Start start = progress.start();
        Change.Merge merge = target == null ? null : merge(start, target, shared);
        boolean landed = merge != null && merge.landed();
        return new Change(
                tip,
                start,
                landed ? lastStart() : keep(start),
                merge,
                includes(progress.landed()),
                !landed && graph.has(progress.landed()),
                steps(start),
                foreign());
    }

    private Progress advance(@Nullable String target, List<String> shared) throws IOException {
        Set<String> merged = new LinkedHashSet<>();
        turns.forEach(turn -> {
            merged.addAll(turn.merged());
            Optional.ofNullable(turn.handed()).ifPresent(merged::add);
        });
        Set<String> ownLine = new HashSet<>(graph.firstParents());
        shared.stream().filter(commit -> !ownLine.contains(commit)).forEach(merged::add);
        merged.removeIf(commit -> !graph.has(commit));

        Progress progress = new Progress(Start.at(root), root);
        List<String> passed = new ArrayList<>();
        for (String stage : stages(target, shared, merged)) {
            for (String commit : List.copyOf(merged)) {
                if (graph.reaches(stage, commit)) {
                    merged.remove(commit);
                    progress = new Progress(pastMerged(progress, commit, passed), progress.landed());
                }
            }
            if (target != null) {
                progress = pastStage(progress, stage, target, shared);
            }
            passed.add(0, stage);
        }
        return progress;
    }

    /** The commits of the work at which some of it may have landed, oldest first. The tip is the last. */
    private List<String> stages(@Nullable String target, List<String> shared, Set<String> merged) throws IOException {
        Set<String> candidates = new HashSet<>(Set.of(lineage.base()));
        lineage.followed().forEach(followed -> candidates.add(followed.commit()));
        turns.forEach(turn -> candidates.add(turn.commit()));
        lineage.landings().forEach(landing -> candidates.add(landing.commit()));
        List<String> all = graph.commits().stream().filter(candidates::contains).toList();
        Set<String> stages = new HashSet<>(all.subList(Math.max(0, all.size() - MOST_STAGES_BY_CONTENT), all.size()));
        stages.addAll(shared);
        if (target != null) {
            stages.addAll(landedIn(target));
        }
        stages.removeAll(merged);
        stages.add(tip);
        return graph.commits().stream().filter(stages::contains).toList();
    }

    /** The target has a stage if applying it changes nothing, or if it landed there and was not reverted whole. */
    private Progress pastStage(Progress progress, String stage, String target, List<String> shared) throws IOException {
        Optional<Start> next = joined(progress.start(), stage);
        if (next.isEmpty()) {
            return progress;
        }
        String before = progress.start().commit();
        String after = next.get().commit();
        boolean landed = shared.stream().anyMatch(commit -> graph.reaches(commit, stage))
                || landedIn(target).stream().anyMatch(commit -> graph.reaches(commit, stage));
        boolean has = changesNothing(before, after, target) || (landed && !isReverted(before, after, target));
        return has ? new Progress(next.get(), stage) : progress;
    }

    /** Only by git's revert. An edit of the user's that happens to undo the change is theirs to keep. */
    private boolean isReverted(String from, String to, String target) throws IOException {
        return changesNothing(to, from, target)
                && !git.run("rev-list", "-1", "--grep=^This reverts commit ", target, "^" + root)
                        .isEmpty();
    }

    /** {@code passed} are the stages before the merge, newest first. */
    private Start pastMerged(Progress progress, String merged, List<String> passed) throws IOException {
        Start start = progress.start();
        Set<String> landed = landedIn(merged);
        Optional<String> within = passed.stream()
                .filter(stage -> graph.reaches(merged, stage) || landed.contains(stage))
                .findFirst();
        if (within.isPresent() && !graph.reaches(progress.landed(), within.get())) {
            // What was merged holds a stage that this target lacks, and that must stay part of the change.
            Optional<Start> without = madeUp(bench.apply(within.get(), start.commit(), merged), start, merged);
            if (without.isPresent()) {
                return without.get();
            }
        }
        return joined(start, merged).orElse(graph.reaches(merged, root) ? Start.at(merged) : start);
    }

    /** Empty if the two conflict. */
    private Optional<Start> joined(Start start, String commit) throws IOException {
        if (start.parents().stream().allMatch(parent -> graph.reaches(commit, parent))) {
            return Optional.of(Start.at(commit));
        }
        return start.parents().stream().anyMatch(parent -> graph.reaches(parent, commit))
                ? Optional.of(start)
                : madeUp(bench.merge(start.commit(), commit), start, commit);
    }

    private Optional<Start> madeUp(MergeBench.Merged files, Start start, String commit) throws IOException {
        List<String> parents = Stream.concat(start.parents().stream(), Stream.of(commit))
                .distinct()
                .toList();
        return files.clean()
                ? Optional.of(new Start(bench.scratchCommit(files.tree(), parents), parents))
                : Optional.empty();
    }

    private boolean changesNothing(String from, String to, String target) throws IOException {
        MergeBench.Merged applied = bench.apply(from, to, target);
        return applied.clean() && applied.tree().equals(bench.treeOf(target));
    }

    /** The commits of this work that landings, of any task, have put into the history of {@code commit}. */
    private Set<String> landedIn(String commit) throws IOException {
        Set<String> stages = landedIn.get(commit);
        if (stages == null) {
            stages = new HashSet<>();
            for (LandingJson landing : lineage.landings()) {
                if (git.isAncestor(landing.landedAs(), commit)) {
                    stages.addAll(stagesOf(landing));
                }
            }
            landedIn.put(commit, stages);
        }
        return stages;
    }

    /** A landed commit can be gone with its branch, so the landing names the result that it followed too. */
    private List<String> stagesOf(LandingJson landing) throws IOException {
        if (graph.has(landing.commit())) {
            return List.of(landing.commit());
        }
        List<String> shared = mergeBases(landing.commit(), tip);
        return (shared.isEmpty() ? mergeBases(landing.base(), tip) : shared)
                .stream().filter(graph::has).toList();
    }

    private List<String> mergeBases(String one, String other) throws IOException {
        return git.ask("merge-base", "--all", one, other).orElse("").lines().toList();
    }

    private Change.Merge merge(Start start, String target, List<String> shared) throws IOException {
        MergeBench.Merged result = bench.apply(start.commit(), tip, target);
        boolean keepsHistory = shared.stream()
                .filter(graph::has)
                .allMatch(commit -> start.parents().stream().anyMatch(parent -> graph.reaches(parent, commit)));
        for (String commit : foreign()) {
            keepsHistory &= shared.contains(commit) || git.isAncestor(commit, target);
        }
        return new Change.Merge(
                target,
                result,
                result.clean() && result.tree().equals(bench.treeOf(target)),
                keepsHistory,
                shared.equals(List.of(start.commit())));
    }

    private List<String> foreign() throws IOException {
        Set<String> foreign = new LinkedHashSet<>(List.of(root));
        for (Lineage.Turn turn : turns) {
            foreign.addAll(turn.merged());
            String handed = turn.handed();
            if (handed != null) {
                // One that was made up for the agent only repeats the files of its first parent, the target.
                List<String> parents = graph.parents(handed);
                boolean madeUp = parents.size() > 1 && bench.treeOf(handed).equals(bench.treeOf(parents.get(0)));
                foreign.add(madeUp ? parents.get(0) : handed);
            }
        }
        return List.copyOf(foreign);
    }

    /** Where the landing of this very commit began, or else all of the work does. */
    private String lastStart() throws IOException {
        for (int index = lineage.landings().size() - 1; index >= 0; index--) {
            LandingJson landing = lineage.landings().get(index);
            if (landing.commit().equals(tip)
                    && git.ask("cat-file", "-e", landing.from()).isPresent()) {
                return landing.from();
            }
        }
        return keep(advance(null, List.of()).start());
    }

    /** Diffs are read from the user's repository, so a start that was made up is put there, on no ref. */
    private String keep(Start start) throws IOException {
        if (start.isMadeUp()) {
            bench.keep(start.commit(), start.parents());
        }
        return start.commit();
    }

    private List<String> includes(String landed) {
        List<String> names = new ArrayList<>();
        if (hasSnapshot && graph.has(lineage.base()) && !graph.reaches(landed, lineage.base())) {
            names.add("your uncommitted work");
        }
        lineage.followed().stream()
                .filter(followed -> graph.has(followed.commit()) && !graph.reaches(landed, followed.commit()))
                .forEach(followed -> names.add("the work of task " + followed.task()));
        return names;
    }

    private List<String> steps(Start start) {
        List<String> steps = graph.firstParents();
        start.parents().forEach(parent -> steps.retainAll(graph.descendants(parent)));
        steps.remove(start.commit());
        return steps;
    }
}
