package dev.coppice.orchestrator.change;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.change.Change.Start;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds where a result's change to each target starts. Git's merge base is not enough: a squash leaves no ancestry, and the
 * target may lack commits beneath the work. So the start begins at the work's root, and moves up past each of the user's
 * commits that the work merged, and past each stage of the work that has landed. Blocks.
 */
final class ChangeStartFinder {

    /** Each costs a merge. */
    private static final int MOST_STAGES_BY_CONTENT = 20;

    private final ScratchMerger merger;
    private final HostGit git;
    private final ResultCommitHistory work;
    private final CommitGraph graph;
    private final LandedChangeDetector target;
    private final List<String> shared;
    private final List<FoundLanding> landings;
    private final List<RevertedStage> reverted = new ArrayList<>();
    private Start start;
    private String landed;

    /** A landing that a branch holds in {@code commit}, and the commits of this work that it covered. */
    private record FoundLanding(LandingJson landing, String commit, List<String> stages) {}

    private record RevertedStage(String stage, Start before, Start after, String landedBefore) {}

    /**
     * What was found.
     *
     * @param landed the newest stage of the work that the start holds, or else the root
     * @param revertedStages those that landed, and that the target has reverted since
     */
    record Found(Start start, String landed, List<String> revertedStages) {}

    /** {@code shared} are git's merge bases. With the root as its target, the change is all of the work. */
    ChangeStartFinder(ScratchMerger merger, ResultCommitHistory work, String target, List<String> shared)
            throws IOException {
        this.merger = merger;
        this.git = merger.git();
        this.work = work;
        this.graph = work.graph();
        this.target = new LandedChangeDetector(merger, work.root(), target);
        this.shared = shared;
        landings = landingsIn(this.target);
        start = Start.at(work.root());
        landed = work.root();
    }

    Found find() throws IOException {
        Set<String> merged = new LinkedHashSet<>(work.merged());
        Set<String> firstParents = new HashSet<>(graph.firstParents());
        shared.stream().filter(commit -> !firstParents.contains(commit)).forEach(merged::add);
        merged.removeIf(commit -> !graph.has(commit));
        List<String> passed = new ArrayList<>();
        for (String stage : stages(merged)) {
            for (String commit : List.copyOf(merged)) {
                if (graph.reaches(stage, commit)) {
                    merged.remove(commit);
                    advancePastMerged(commit, passed);
                }
            }
            advancePastStage(stage);
            passed.add(0, stage);
        }
        removeRevertedStages();
        addRewrittenLanding();
        return new Found(
                start, landed, reverted.stream().map(RevertedStage::stage).toList());
    }

    /** The commits of the work at which some of it may have landed, oldest first. The tip is the last. */
    private List<String> stages(Set<String> merged) {
        List<String> known = work.stages();
        Set<String> stages =
                new HashSet<>(known.subList(Math.max(0, known.size() - MOST_STAGES_BY_CONTENT), known.size()));
        stages.addAll(shared);
        landings.forEach(each -> stages.addAll(each.stages()));
        stages.removeAll(merged);
        stages.add(work.tip());
        return graph.commits().stream().filter(stages::contains).toList();
    }

    private void advancePastStage(String stage) throws IOException {
        Optional<Start> next = target.tip().equals(work.root()) ? Optional.empty() : startIncluding(stage);
        if (next.isEmpty()) {
            return;
        }
        List<FoundLanding> covering =
                landings.stream().filter(each -> covers(each, stage)).toList();
        boolean known = !covering.isEmpty() || shared.stream().anyMatch(commit -> graph.reaches(commit, stage));
        if (!known && !target.containsOrContained(start.commit(), next.get().commit(), commitsInStart())) {
            return;
        }
        Optional<String> revert = target.revertOf(start.commit(), next.get().commit());
        if (revert.isPresent() && !landedAgain(covering, revert.get())) {
            reverted.add(0, new RevertedStage(stage, start, next.get(), landed));
        }
        start = next.get();
        landed = stage;
    }

    /** Commits whose changes the start already covers. A later turn may repeat one of those, which is then no sign of a landing. */
    private List<String> commitsInStart() {
        return Stream.concat(start.parents().stream(), landings.stream().map(FoundLanding::commit))
                .toList();
    }

    private boolean covers(FoundLanding each, String stage) {
        return each.stages().stream().anyMatch(commit -> graph.reaches(commit, stage));
    }

    private boolean landedAgain(List<FoundLanding> covering, String revert) throws IOException {
        for (FoundLanding each : covering) {
            if (git.isAncestor(revert, each.commit())) {
                return true;
            }
        }
        return false;
    }

    /** {@code passed} are the stages before the merge, newest first. */
    private void advancePastMerged(String merged, List<String> passed) throws IOException {
        List<FoundLanding> inMerged = landingsIn(new LandedChangeDetector(merger, work.root(), merged));
        Optional<String> within = passed.stream()
                .filter(stage ->
                        graph.reaches(merged, stage) || inMerged.stream().anyMatch(each -> covers(each, stage)))
                .findFirst();
        // What was merged may hold a stage that this target lacks, and that must stay part of the change.
        Optional<Start> next = within.isPresent() && !graph.reaches(landed, within.get())
                ? syntheticStart(merger.apply(within.get(), start.commit(), merged), merged)
                : Optional.empty();
        start = (next.isPresent() ? next : startIncluding(merged))
                .orElse(graph.reaches(merged, work.root()) ? Start.at(merged) : start);
    }

    private void removeRevertedStages() throws IOException {
        for (RevertedStage each : reverted) {
            if (start.equals(each.after())) {
                start = each.before();
                landed = each.landedBefore();
            } else {
                start = syntheticStart(merger.apply(
                                each.after().commit(), each.before().commit(), start.commit()))
                        .orElse(start);
            }
        }
    }

    /** The user has amended or reset the attempt's branch since it last landed. What they removed must be removed from the target too. */
    private void addRewrittenLanding() throws IOException {
        Optional<FoundLanding> last = landings.stream()
                .filter(each -> work.lineage().ownLandings().contains(each.landing()))
                .reduce((earlier, later) -> later);
        if (last.isEmpty() || !reverted.isEmpty() || graph.has(last.get().commit())) {
            return;
        }
        String commit = last.get().landing().commit();
        if (!graph.has(commit) && !merger.mergeBases(commit, start.commit()).isEmpty()) {
            start = syntheticStart(merger.merge(start.commit(), commit)).orElse(start);
        }
    }

    /** Empty if the two conflict. */
    private Optional<Start> startIncluding(String commit) throws IOException {
        if (start.parents().stream().allMatch(parent -> graph.reaches(commit, parent))) {
            return Optional.of(Start.at(commit));
        }
        return start.parents().stream().anyMatch(parent -> graph.reaches(parent, commit))
                ? Optional.of(start)
                : syntheticStart(merger.merge(start.commit(), commit), commit);
    }

    private Optional<Start> syntheticStart(ScratchMerger.Merged files, String... furtherParents) throws IOException {
        List<String> parents = Stream.concat(start.parents().stream(), Stream.of(furtherParents))
                .distinct()
                .toList();
        return files.clean()
                ? Optional.of(new Start(merger.scratchCommit(files.tree(), parents), parents))
                : Optional.empty();
    }

    /** Landings of any task count. */
    private List<FoundLanding> landingsIn(LandedChangeDetector branch) throws IOException {
        List<FoundLanding> found = new ArrayList<>();
        for (LandingJson landing : branch.tip().equals(work.root())
                ? List.<LandingJson>of()
                : work.lineage().landings()) {
            Optional<String> commit = branch.commitOf(landing, work.lineage().landings());
            if (commit.isPresent()) {
                found.add(new FoundLanding(landing, commit.get(), stagesOf(landing)));
            }
        }
        return found;
    }

    /** A landed commit can be gone with its branch, so the landing names the result that it followed too. */
    private List<String> stagesOf(LandingJson landing) throws IOException {
        if (graph.has(landing.commit())) {
            return List.of(landing.commit());
        }
        List<String> common = merger.mergeBases(landing.commit(), work.tip());
        return (common.isEmpty() ? merger.mergeBases(landing.base(), work.tip()) : common)
                .stream().filter(graph::has).toList();
    }
}
