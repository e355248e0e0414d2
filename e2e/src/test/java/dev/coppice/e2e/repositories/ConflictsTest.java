package dev.coppice.e2e.repositories;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A result that holds a conflict is not done, while text that only looks like one is. */
class ConflictsTest {
    private static final String FILE = "a é.txt";
    /** {@code sides THEIRS OURS} runs each on a branch of its own, and commits it. */
    private static final String TOOLS = """
            f='a é.txt'
            put() { printf 'top\\n%s\\nend\\n' "$1" >"$f"; }
            save() { git add -A; git commit -qm "$1"; }
            sides() { git switch -qc other; eval "${1-put other}"; save other; git switch -q -; eval "${2-put mine}"; save mine; }
            forget() { git reset -q --hard; git update-index --clear-resolve-undo; }
            example() { printf '<<<<<<< HEAD\\nours\\n=======\\ntheirs\\n>>>>>>> other\\n'; }
            """;

    @AutoClose
    static final Installation USER = new Installation();

    private static final Repository REPOSITORY = USER.repository();

    @BeforeAll
    static void commitFiles() {
        REPOSITORY.sh(TOOLS + "put base; { example; seq 9; } >fixture; save files");
    }

    private static JsonNode run(String script, Object... fields) {
        return USER.awaitEnd(REPOSITORY.submit(TOOLS + script + "\ntrue", fields))
                .at("/attempts/0");
    }

    private static JsonNode reply(JsonNode attempt, String script) {
        String id = attempt.path("id").asText();
        USER.api("POST", "/tasks/" + id + "/reply", Json.object("text", TOOLS + script));
        return USER.awaitEnd(id.split("\\.")[0]).at("/attempts/0");
    }

    private static void assertUnresolved(JsonNode attempt) {
        assertThat(attempt.path("state").asText()).as(attempt.toString()).isEqualTo("failed");
        assertThat(attempt.path("reason").asText()).contains("unresolved in " + FILE + ";");
        assertThat(attempt.path("branch").isTextual()).isTrue();
    }

    private static void assertDone(JsonNode attempt) {
        assertThat(attempt.path("state").asText()).as(attempt.toString()).isEqualTo("done");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sides; git merge other",
                "sides; git merge other; git add -A",
                "sides; git merge other; save merged; forget",
                "sides; git merge other; sed -i '/^[<=]/d' \"$f\"; save half; forget",
                "sides; git merge other; sed -i '/^[<>]/d' \"$f\"",
                "sides; git merge other; sed -i '/^[<>]/d' \"$f\"; save half; forget",
                "sides; git merge other; sed -i 's/^/  /' \"$f\"",
                "sides; git cherry-pick other; sed -i 's/^/  /' \"$f\"; save picked; forget",
                "echo '* conflict-marker-size=4' >.gitattributes; save size; sides; git merge other",
                "echo '* conflict-marker-size=32' >.gitattributes; save size; sides; git merge other; sed -i '/^[<>]/d' \"$f\"",
                "cp \"$f\" /tmp/base; put other; cp \"$f\" /tmp/other; put mine; git merge-file \"$f\" /tmp/base /tmp/other",
                "put other; git diff >/tmp/patch; put mine; patch --merge \"$f\" /tmp/patch",
                "sides; git rebase other",
                "sides; git rebase other; git add -A; GIT_EDITOR=true git rebase --continue; forget",
                "sides; git -c merge.conflictStyle=diff3 cherry-pick other; save picked; forget",
                "sides 'put other' 'sed -i 2d \"$f\"'; git cherry-pick other; save picked; forget",
                "put one; save one; put two; save two; git revert --no-edit HEAD~",
                "put one; git stash -q; put two; save two; git stash pop; git reset -q; git stash drop",
                "sides; git format-patch -1 --stdout other | git am -3",
                "sides; git diff main other | git apply -3; save applied; forget",
                "sides 'rm \"$f\"'; git merge other",
                "sides 'put other' 'rm \"$f\"'; git merge other",
                "sides 'printf \"a\\0\" >\"$f\"' 'printf \"b\\0\" >\"$f\"'; git merge other"
            })
    void aConflictThatIsLeftFailsTheTurn(String script) {
        assertUnresolved(run(script));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "example >new-fixture; { printf 'Title\\n=======\\n'; example; } >>README.md; example >>fixture; save docs",
                "sides; git merge other; printf 'Title\\n=======\\n' >\"$f\"; example >docs.md",
                "sides; git merge other; git checkout --ours -- \"$f\"",
                "sides 'rm \"$f\"'; git merge other; git add -A",
                "sides 'rm \"$f\"'; git merge other; rm \"$f\"",
                "sides 'example >>fixture' 'echo 0 >>fixture'; git merge other; git show other:fixture >fixture; save both",
                "put hello; save hello; put \"$(example | sed s/ours/hello/)\"",
                "sides; git merge other; put both; save merged; example >>\"$f\"",
                "echo ours >new; save fixture; example >new",
                "echo ours >a; echo theirs >b; example >c",
                "sides; git rebase other; put both; git add -A; git rebase --continue",
                "sides; git merge other; save merged; put both"
            })
    void markersThatAreMeantAndConflictsThatAreResolvedAreDone(String script) {
        assertDone(run(script));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sides; git cherry-pick other; save picked", "sides 'rm \"$f\"'; git merge other"})
    void aConflictStaysUntilAReplyResolvesItEvenInANewWorktree(String script) {
        JsonNode attempt = run(script);

        assertUnresolved(reply(attempt, "true"));
        USER.coppice("clean").ok();
        assertUnresolved(reply(attempt, "echo 1 >unrelated"));
        assertDone(reply(attempt, "sed -i '/^[<=>]/d' \"$f\"; git add -A"));
        assertDone(reply(attempt, "echo 2 >unrelated"));
    }

    @Test
    void aConflictInAFileThatTheOtherSideRenamedIsFound() {
        JsonNode attempt = run("""
                sides 'git mv fixture moved; sed -i s/5/five/ moved' 'sed -i s/5/V/ fixture'
                git cherry-pick other; save picked; forget""");

        assertThat(attempt.path("reason").asText()).contains("unresolved in moved");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git add -A; git mv \"$f\" moved; save merged",
                "git add -A; git mv \"$f\" moved; save merged; forget",
                "mv \"$f\" moved"
            })
    void aConflictIsFollowedWithinItsTurn(String script) {
        assertThat(run("sides; git merge other; " + script).path("reason").asText())
                .contains("unresolved in moved;");
    }

    @Test
    void onlyACommitThatCallsThemIntendedClearsMarkersThatStay() {
        JsonNode attempt = run("sides; git merge other");

        assertThat(attempt.path("warnings").toString()).contains("Intended-markers: FILE");
        assertUnresolved(reply(attempt, "sed -i 's/^/  /' \"$f\"; save formatted"));
        assertUnresolved(reply(attempt, "sed -i '/[<>]/d' \"$f\""));
        assertDone(reply(attempt, "git commit -q --allow-empty -m Keep -m \"Intended-markers: $f\""));
        assertDone(reply(attempt, "echo 1 >unrelated"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ',', textBlock = """
            rebase --continue,      sides; later; git rebase other
            rebase --skip,          sides; later; git rebase --apply other
            cherry-pick --continue, sides 'put other; save first; echo 1 >later'; git cherry-pick main..other
            revert --continue,      later; git rm -q later; save gone; put one; save one; put two; save two; git revert HEAD~ HEAD~2
            am --skip,              sides 'put other; save first; echo 1 >later'; git format-patch -2 --stdout other | git am -3
            """)
    void commitsStillToApplyKeepAResultFromLandingUntilAReplyGoesOn(String goOn, String script) {
        JsonNode attempt = run("later() { echo 1 >later; save later; }; " + script + "; put both; git add -A");

        assertThat(attempt.path("reason").asText()).contains("still to apply, which change later");
        assertThat(USER.coppice("accept", attempt.path("id").asText()).err()).contains("is unchanged", "later");
        USER.api("POST", "/clean", "");
        assertThat(reply(attempt, "true").path("state").asText()).isEqualTo("failed");
        JsonNode finished = reply(attempt, "git " + goOn);
        assertDone(finished);
        assertThat(REPOSITORY.read(finished, "later")).isEqualTo("1");
        assertThat(REPOSITORY.read(finished, FILE)).contains("both");
    }

    @Test
    void aConflictFollowsItsFileToANewName() {
        JsonNode attempt = reply(run("sides; git merge other"), "git mv \"$f\" moved");

        assertThat(attempt.path("reason").asText()).contains("unresolved in moved");
    }

    @Test
    void aPassingCheckDoesNotHideAConflictAndARepairHearsOfIt() {
        assertUnresolved(run("sides; git merge other", "check", "true"));
        assertDone(run(
                "if [[ $COPPICE_CHECK_OUTPUT == *\"unresolved in $f\"* ]]; then put both; else sides; git merge other; fi",
                "check",
                "grep -q both a*.txt",
                "repair",
                1));
    }
}
