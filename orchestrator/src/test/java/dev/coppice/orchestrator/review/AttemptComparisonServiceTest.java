package dev.coppice.orchestrator.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.ComparisonJson.Cell;
import dev.coppice.orchestrator.api.ComparisonJson.Entry;
import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.api.ComparisonJson.Row;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.MergeState;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.change.ResultLineage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttemptComparisonServiceTest {
    private final List<TaskJson> unreviewed = new ArrayList<>();
    private final AttemptComparisonService comparisons = new AttemptComparisonService(
            Map::of,
            repo -> unreviewed,
            new AttemptChangeCache(
                    Map::of, id -> ResultLineage.of(this.repository.folder(), this.bases.get(id), List.of())));
    private final Map<String, String> bases = new HashMap<>();
    private SampleRepository repository;
    private String base;

    @BeforeEach
    void makeRepository(@TempDir Path folder) throws IOException {
        repository = SampleRepository.in(folder);
        base = repository.commit("""
                seq 1 20 >a.txt; seq 21 40 >b.txt; mkdir tests
                for n in 1 2 3; do seq ${n}00 ${n}20 >tests/t$n.py; done
                echo 'echo old' >old.sh; chmod +x old.sh""");
    }

    @Test
    void ranksByCheckThenConflictsThenAgreementThenCost() throws IOException {
        TaskJson task = task(
                attempt("1.1", null, "state", "no_changes"),
                attempt("1.2", "echo x >c", "state", "timed_out", "check", null),
                attempt("1.3", "echo x >c", "state", "check_failed"),
                attempt("1.4", "sed -i 1d a.txt"),
                attempt("1.5", "seq 1 >>b.txt", "costUsd", 0.01),
                attempt("1.6", "seq 3 >>b.txt"),
                attempt("1.7", "seq 3 >>b.txt", "costUsd", 2.0),
                attempt("1.8", "seq 3 >>b.txt", "costUsd", 1.0),
                attempt("1.9", null, "state", "running", "ended", false));
        repository.commit("sed -i 1s/1/one/ a.txt");

        assertThat(comparisons.compare(task).attempts())
                .extracting(entry -> entry.rank() + " " + entry.attempt().id() + " " + entry.reason())
                .containsExactly(
                        "1 1.8 It passed the check, and only its lower cost tells it from 1.7.",
                        "2 1.7 It passed the check, but only its higher cost tells it from 1.8.",
                        "3 1.6 It passed the check, but its cost is unknown, unlike that of 1.7.",
                        "4 1.5 It passed the check, but agrees less with the other results than 1.6 does (17% against 39%).",
                        "5 1.4 It passed the check, but conflicts with the target, unlike 1.5.",
                        "6 1.3 It failed the check, while 1.4 passed the check.",
                        "7 1.2 It did not finish, while 1.3 failed the check.",
                        "8 1.9 It has not ended yet.",
                        "9 1.1 It changed nothing.");
        assertThat(comparisons.rank(task).best()).map(AttemptJson::id).contains("1.8");
        assertThat(comparisons.rank(task(task.attempts().get(2))).best()).isEmpty();
    }

    @Test
    void agreementLeavesOutTestsDocumentsCommentsAndNewFilesAtTheTop() throws IOException {
        base = repository.commit("echo 'x = 1' >calc.py");
        String noise = "; echo '# the same long remark' >>calc.py; seq 50 | tee repro.py NOTES.md >tests/t9.py";
        ComparisonJson comparison = comparisons.compare(task(
                attempt("1.1", "echo 'x = odd' >calc.py" + noise),
                attempt("1.2", "echo 'x = right' >calc.py" + noise),
                attempt("1.3", "echo 'x = right' >calc.py")));

        assertThat(comparison.attempts())
                .extracting(entry -> entry.attempt().id())
                .containsExactly("1.2", "1.3", "1.1");
        assertThat(comparison.verdict()).isEqualTo("Nothing tells 1.2 and 1.3 apart: each passed the check.");
    }

    @Test
    void aChangeOfCodeComesBeforeOneOfCommentsUnlessMostChangeOnlyDocuments() throws IOException {
        base = repository.commit(
                "printf 'def f():\\n    \"\"\"Old.\\n    Words.\"\"\"\\n    return \"#1\"\\n' >calc.py");
        AttemptJson comment = attempt(
                "1.1", "sed -i 's/Words/Others/; s/def /def  /; $s/$/  # one/' calc.py; echo Done >summary.txt");
        AttemptJson code = attempt("1.2", "sed -i s/#1/#2/ calc.py");

        assertThat(comparisons.compare(task(comment, code)).verdict())
                .isEqualTo("1.2 ranks first: it changes code, while 1.1 changes no code.");
        assertThat(comparisons
                        .compare(task(attempt("1.3", "echo a >README.md"), attempt("1.4", "echo b >README.md"), code))
                        .verdict())
                .startsWith("Nothing tells 1.3, 1.4 and 1.2 apart");
    }

    @Test
    void followsTheTargetAsItMoves() throws IOException {
        TaskJson task = task(attempt("1.1", "sed -i 1s/1/uno/ a.txt"));
        assertThat(only(task).merge().state()).isEqualTo(MergeState.CLEAN);

        repository.commit("git mv a.txt moved.txt");
        assertThat(only(task).merge().state()).isEqualTo(MergeState.CLEAN);

        repository.commit("sed -i 1s/1/one/ moved.txt");
        String before = repository.run("git count-objects; git for-each-ref; git status --short");
        assertThat(only(task).merge().conflicts().first()).containsExactly("moved.txt");
        assertThat(repository.run("git count-objects; git for-each-ref; git status --short"))
                .isEqualTo(before);

        repository.run("git merge -q -X theirs coppice/1.1 -m merge; git branch -qd coppice/1.1");
        assertThat(only(task).merge().state()).isEqualTo(MergeState.MERGED);
        assertThat(comparisons.compare(task).notes()).isEmpty();
    }

    @Test
    void aDroppedCommitIsNoPartOfTheChange() throws IOException {
        base = repository.commit("echo x >regretted");
        TaskJson task = task(attempt("1.1", "echo x >c"));
        repository.run("git reset -q --hard HEAD~1");

        assertThat(comparisons.compare(task).files()).extracting(Row::path).containsExactly("c");
        assertThat(only(task).merge().state()).isEqualTo(MergeState.CLEAN);
    }

    @Test
    void anAgentCannotHideAChangeBehindItsOwnMerge() throws IOException {
        TaskJson task = task(attempt("1.1", """
                git switch -qc side; echo x >hidden; git add hidden; git commit -qm side; git switch -q -
                git update-ref refs/coppice/base/$(git rev-parse side) side; git merge -q --no-ff side -m merge""", "turn", 2));

        assertThat(comparisons.compare(task).files()).extracting(Row::path).containsExactly("hidden");
    }

    @Test
    void namesTheOtherResultsThatItConflictsWith() throws IOException {
        TaskJson task = task(attempt("1.1", "sed -i 1s/1/uno/ a.txt b.txt; echo x >place"));
        unreviewed.addAll(List.of(
                task,
                task(attempt("2.1", "sed -i 1s/1/one/ a.txt"), attempt("2.2", "sed -i 20d a.txt")),
                task(attempt("3.1", "echo x >elsewhere")),
                task(attempt("4.1", "mkdir place; echo x >place/file"))));
        base = repository.commit("sed -i 1s/1/eins/ b.txt");
        unreviewed.add(task(attempt("5.1", "sed -i 20d a.txt")));

        Entry entry = only(task);

        assertThat(entry.clashes()).extracting(ComparisonJson.Clash::attempt).containsExactly("2.1", "4.1");
        assertThat(entry.clashes().get(0).conflicts().first()).containsExactly("a.txt");
        assertThat(entry.merge().conflicts().first()).containsExactly("b.txt");
    }

    @Test
    void showsWhoMadeTheSameChange() throws IOException {
        List<Row> rows = comparisons
                .compare(task(
                        attempt("1.1", "sed -i 1d b.txt"),
                        attempt("1.2", "sed -i 1d b.txt; rm a.txt"),
                        attempt("1.3", "sed -i 1,2d b.txt; seq 500 600 >new")))
                .files();

        assertThat(rows).extracting(Row::path).containsExactly("b.txt", "a.txt", "new");
        assertThat(rows.get(0).changes())
                .containsExactlyInAnyOrder(
                        new Cell("1.1", "modified", 0, 1, 0, "A"),
                        new Cell("1.2", "modified", 0, 1, 1, "A"),
                        new Cell("1.3", "modified", 0, 2, 0, null));
        assertThat(rows.get(1).changes()).containsExactly(new Cell("1.2", "deleted", 0, 20, 0, null));
    }

    @Test
    void flagsWhatAReviewerMustNotMiss() throws IOException {
        Entry entry = only(task(attempt("1.1", """
                sed -i 1d tests/t1.py; rm tests/t2.py; git mv tests/t3.py parked.py; echo new >tests/added.py
                mkdir -p .github/workflows .husky web; echo ci >.github/workflows/ci.yml; echo hook >.husky/pre-push
                echo '{}' >web/package.json; echo run >run; chmod +x run; echo more >>old.sh; ln -s /etc link
                head -c 1000000 /dev/zero >big.bin; head -c 99 /dev/zero >small.bin; seq 200000 >big.txt
                echo 1 >latest.py; echo 2 >contest.py""", "leakedSecrets", List.of("TOKEN"))));

        assertThat(entry.flags())
                .extracting(Flag::kind, flag -> String.join(" ", flag.names().first()))
                .containsExactly(
                        tuple("secrets", "TOKEN"),
                        tuple("tests_deleted", "parked.py tests/t2.py"),
                        tuple("tests_edited", "tests/t1.py"),
                        tuple("ci", ".github/workflows/ci.yml"),
                        tuple("hooks", ".husky/pre-push"),
                        tuple("build", "web/package.json"),
                        tuple("executables", "run"),
                        tuple("links", "link"),
                        tuple("binaries", "big.bin"));
    }

    @Test
    void boundsItsWorkAndSaysSo() throws IOException {
        TaskJson task = task(attempt("1.1", "for n in $(seq 300); do echo $n >f$n; done; echo x >Makefile"));
        AttemptJson rival = attempt("2.1", "echo other >f1");
        for (int i = 0; i <= ComparisonBuilder.MOST_OTHER_RESULTS; i++) {
            unreviewed.add(task(rival));
        }

        ComparisonJson comparison =
                comparisons.compare(task(task.attempts().get(0), task.attempts().get(0)));

        assertThat(comparison.fileCount()).isEqualTo(301);
        assertThat(comparison.files()).hasSize(FileMatrix.MOST_ROWS);
        assertThat(comparison.attempts()).flatMap(Entry::clashes).hasSize(ComparisonBuilder.MOST_PAIRS);
        assertThat(comparison.notes()).hasSize(2).allMatch(note -> note.contains("tried for conflicts"));
    }

    @Test
    void aSquashedResultIsMergedAndADiscardedOneIsOut() throws IOException {
        TaskJson task = task(
                attempt("1.1", "echo x >c", "branch", null, "review", ReviewJson.of(ReviewState.DISCARDED, "", null)),
                attempt("1.2", "seq 5 >c", "review", ReviewJson.of(ReviewState.ACCEPTED, "", "main")));
        repository.commit("seq 5 >c; git branch -qD coppice/1.1");

        ComparisonJson comparison = comparisons.compare(task);

        assertThat(comparison.attempts().get(0).merge().state()).isEqualTo(MergeState.MERGED);
        assertThat(comparison.attempts().get(1).reason()).isEqualTo("It was discarded.");
        assertThat(comparison.notes()).isEmpty();
    }

    @Test
    void whatIsGoneBecomesANote() throws IOException {
        TaskJson task = task(attempt("1.1", "echo x >c"), attempt("1.2", "seq 5 >c"));

        repository.run("git branch -qD coppice/1.1");
        assertThat(comparisons.compare(task).notes()).singleElement().asString().contains("1.1 was deleted");
        assertThat(comparisons.rank(task).best()).map(AttemptJson::id).contains("1.2");

        repository.run("git branch -m main trunk");
        assertThat(comparisons.compare(task).notes()).contains("The branch main is gone, so no merge was tried.");

        repository.run("rm -rf .git");
        ComparisonJson comparison = comparisons.compare(task);
        assertThat(comparison.notes()).singleElement().asString().contains("cannot be read as a git repository");
        assertThat(comparison.attempts()).hasSize(2);
    }

    private Entry only(TaskJson task) {
        return comparisons.compare(task).attempts().get(0);
    }

    private TaskJson task(AttemptJson... attempts) {
        return Json.MAPPER.convertValue(
                Map.of(
                        "id",
                        attempts[0].id().split("\\.", 2)[0],
                        "title",
                        "A task",
                        "repo",
                        repository.folder().toString(),
                        "base",
                        base,
                        "baseBranch",
                        "main",
                        "attempts",
                        List.of(attempts)),
                TaskJson.class);
    }

    /** One that passed its check, with the script's changes on its branch, unless {@code more} says otherwise. */
    private AttemptJson attempt(String id, String script, Object... more) throws IOException {
        Map<String, Object> fields = new HashMap<>(
                Map.of("id", id, "target", "main", "state", "done", "ended", true, "leakedSecrets", List.of()));
        Stream.of("unresolvedConflicts", "landings", "turns").forEach(list -> fields.put(list, List.of()));
        bases.put(id, base);
        if (script != null) {
            String commit = repository.commit("git checkout -qb coppice/" + id + " " + base + "\n" + script);
            String[] size = repository
                    .run("git checkout -q main; git diff --numstat " + base + " " + commit
                            + " | awk '{a += $1; d += $2} END {print NR, a, d}'")
                    .split(" ", 3);
            fields.putAll(Map.of("branch", "coppice/" + id, "commit", commit));
            fields.put("diff", Map.of("files", size[0], "added", size[1], "deleted", size[2]));
            fields.put("check", new AttemptJson.Check(true, 0, ""));
        }
        for (int i = 0; i < more.length; i += 2) {
            fields.put((String) more[i], more[i + 1]);
        }
        return Json.MAPPER.convertValue(fields, AttemptJson.class);
    }
}
