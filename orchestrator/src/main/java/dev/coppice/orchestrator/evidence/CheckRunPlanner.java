package dev.coppice.orchestrator.evidence;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.CheckRuns;
import dev.coppice.orchestrator.task.CheckRuns.Mix;
import dev.coppice.orchestrator.task.CheckRuns.Result;
import dev.coppice.orchestrator.task.CheckRuns.Subject;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out which runs of the check a task's results call for, and which of those need not happen. Blocks. */
final class CheckRunPlanner {
    private final Task task;
    private final ScratchMerger merger;
    private final Map<String, Result> results = new TreeMap<>();
    private final Set<String> toRun = new HashSet<>();
    private final int limit;

    CheckRunPlanner(Task task, ScratchMerger merger) {
        this.task = task;
        this.merger = merger;
        limit = requireNonNullElse(task.options().request().evidenceRuns(), 0);
    }

    /** {@code comparison} tells what an attempt has merged of its target, which is no part of its change. */
    CheckRuns plan(ComparisonJson comparison) throws IOException {
        List<Subject> subjects = new ArrayList<>();
        for (Attempt attempt : task.attempts()) {
            Optional<SavedWork> work = task.work(attempt).filter(saved -> attempt.is(StateName.DONE));
            if (work.isPresent()) {
                subjects.add(new Subject(
                        attempt.id().number(),
                        work.get().commit(),
                        baseOf(attempt, comparison),
                        false,
                        new ArrayList<>()));
            }
        }
        if (task.options().request().check() == null) {
            return new CheckRuns(task.options().reviewer() == null ? List.of() : subjects, Map.of());
        }
        task.evidence().runs().results().forEach((tree, result) -> {
            if (result.times() > 0 && result.outcome() != CheckRunOutcome.UNKNOWN) {
                results.put(tree, result);
            }
        });
        TreeMixer mixer = new TreeMixer(merger, task);
        for (int index = 0; index < subjects.size(); index++) {
            subjects.set(index, withOwnMixes(subjects.get(index), mixer));
        }
        new CheckRuns(subjects, results)
                .planned()
                .forEach(planned -> admit(planned.mix().tree()));
        for (Subject author : subjects) {
            addTestsOf(author, subjects, mixer);
        }
        results.keySet()
                .retainAll(new CheckRuns(subjects, results)
                        .planned()
                        .map(planned -> planned.mix().tree())
                        .collect(Collectors.toSet()));
        return new CheckRuns(subjects, results);
    }

    private String baseOf(Attempt attempt, ComparisonJson comparison) throws IOException {
        String base = task.source().base();
        Optional<String> from = comparison.attempts().stream()
                .filter(entry -> attempt.turns().size() > 1
                        && entry.attempt().id().equals(attempt.id().toString()))
                .flatMap(entry -> Stream.ofNullable(entry.change()))
                .map(ComparisonJson.Change::from)
                .findFirst();
        return from.isPresent() && merger.git().isAncestor(base, from.get()) ? from.get() : base;
    }

    private Subject withOwnMixes(Subject subject, TreeMixer mixer) throws IOException {
        String commit = subject.commit();
        String base = subject.base();
        results.put(
                merger.treeOf(commit),
                new Result(
                        CheckRunOutcome.PASSED,
                        0,
                        "the same files as in the check of " + new AttemptId(task.id(), subject.attempt()),
                        null));
        TreeMixer.Mixed old = mixer.mix(commit, base);
        List<Mix> mixes = new ArrayList<>(List.of(
                new Mix(CheckRunKind.BASE, null, base, base, merger.treeOf(base)),
                new Mix(CheckRunKind.OLD_TESTS, null, commit, base, old.tree()),
                new Mix(
                        CheckRunKind.NEW_TESTS,
                        null,
                        base,
                        commit,
                        mixer.mix(base, commit).tree())));
        boolean firstTests = mixer.lacksTests(old, base);
        if (firstTests) {
            results.putIfAbsent(
                    old.tree(), new Result(CheckRunOutcome.UNKNOWN, 0, "the base has no tests for this check", null));
        }
        return new Subject(
                subject.attempt(), commit, base, !firstTests && !old.tree().equals(merger.treeOf(commit)), mixes);
    }

    /** Its tests run on all of its siblings or on none, so that the limit favours none of them. */
    private void addTestsOf(Subject author, List<Subject> subjects, TreeMixer mixer) throws IOException {
        List<Subject> others = subjects.stream()
                .filter(other -> other.attempt() != author.attempt())
                .toList();
        boolean hasOwnTests = author.mixes().stream()
                .anyMatch(mix -> mix.kind() == CheckRunKind.NEW_TESTS
                        && !mix.tree().equals(author.mixes().get(0).tree()));
        if (!hasOwnTests
                || others.size() > limit - toRun.size()
                || others.stream().anyMatch(other -> !other.base().equals(author.base()))) {
            return;
        }
        for (Subject other : others) {
            Mix mix = new Mix(
                    CheckRunKind.SIBLING_TESTS,
                    author.attempt(),
                    other.commit(),
                    author.commit(),
                    mixer.mix(other.commit(), author.commit()).tree());
            other.mixes().add(mix);
            admit(mix.tree());
        }
    }

    private void admit(String tree) {
        if (results.containsKey(tree) || toRun.contains(tree)) {
            return;
        }
        if (toRun.size() < limit) {
            toRun.add(tree);
        } else {
            results.put(
                    tree,
                    new Result(
                            CheckRunOutcome.UNKNOWN,
                            0,
                            limit == 0
                                    ? "evidence runs are turned off"
                                    : "it is beyond the limit of " + limit + " runs",
                            null));
        }
    }
}
