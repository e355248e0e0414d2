package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs of a task's check on mixed trees: those that are planned, and their results.
 *
 * @param results by tree, since two runs on the same files cannot differ
 */
public record CheckRuns(List<Subject> subjects, Map<String, Result> results) {
    static final CheckRuns NONE = new CheckRuns(List.of(), Map.of());

    /** An attempt that is done, at the commit that passed. {@code base} has all but its own change. */
    public record Subject(int attempt, String commit, String base, boolean editsTests, List<Mix> mixes) {}

    /** The code of one commit with the tests of another, which makes {@code tree}. */
    public record Mix(CheckRunKind kind, @Nullable Integer sibling, String code, String tests, String tree) {}

    /** {@code times} is how often the check ran on the tree for this. */
    public record Result(
            CheckRunOutcome outcome,
            int times,
            @Nullable String note,
            @Nullable String output) {}

    /** A mix, and the attempt that it is run for. */
    public record Planned(Subject subject, Mix mix) {}

    public Optional<Subject> subject(int attempt) {
        return subjects.stream().filter(subject -> subject.attempt() == attempt).findFirst();
    }

    public List<String> commits() {
        return subjects.stream().map(Subject::commit).toList();
    }

    /** The most telling first. */
    public Stream<Planned> planned() {
        return subjects.stream()
                .flatMap(subject -> subject.mixes().stream().map(mix -> new Planned(subject, mix)))
                .sorted(Comparator.comparing(planned -> planned.mix().kind()));
    }

    public Optional<Planned> next() {
        return planned().filter(planned -> !isSettled(planned.mix().tree())).findFirst();
    }

    /** A failure that could flag or rank an attempt counts only once it has happened twice. */
    public boolean isSettled(String tree) {
        Result result = results.get(tree);
        return result != null && (result.outcome() != CheckRunOutcome.FAILED || result.times() > 1 || !decides(tree));
    }

    private boolean decides(String tree) {
        return subjects.stream()
                .flatMap(subject -> subject.mixes().stream())
                .anyMatch(mix -> mix.tree().equals(tree)
                        && (mix.kind() == CheckRunKind.OLD_TESTS
                                || (subjects.size() > 1 && mix.kind() != CheckRunKind.BASE)));
    }

    public CheckRuns with(String tree, Result result) {
        Map<String, Result> more = new TreeMap<>(results);
        more.put(tree, result);
        return new CheckRuns(subjects, more);
    }
}
