package dev.coppice.e2e.attempts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TurnsTest {
    @AutoClose
    static final Installation USER = new Installation();

    private static JsonNode reply(String id, String script) {
        USER.api("POST", "/tasks/" + id + "/reply", Json.object("text", script));
        return USER.awaitEnd(id).at("/attempts/0");
    }

    private static String ended(String script) {
        String id = USER.repository().submit(script);
        USER.awaitEnd(id);
        return id;
    }

    @Test
    void eachTurnIsOnRecord() {
        String id = USER.repository().submit("echo 1 >one; echo First", "check", "true");
        USER.awaitEnd(id);
        reply(id, "echo 2 >two; echo Second");
        JsonNode attempt = reply(id, "echo Broken; exit 3");

        List<JsonNode> turns = Json.items(attempt.path("turns")).toList();
        assertThat(turns)
                .extracting(
                        turn -> turn.path("instruction").asText(),
                        turn -> turn.path("state").asText(),
                        turn -> turn.path("finalMessage").textValue(),
                        turn -> turn.at("/check/passed").asBoolean())
                .containsExactly(
                        tuple("echo 1 >one; echo First", "done", "First", true),
                        tuple("echo 2 >two; echo Second", "done", "Second", true),
                        tuple("echo Broken; exit 3", "failed", null, false));
        assertThat(USER.repository()
                        .git("rev-parse", turns.get(1).path("commit").asText() + "^"))
                .isEqualTo(turns.get(0).path("commit").asText());
        assertThat(attempt.path("workedSeconds").asDouble())
                .isPositive()
                .isCloseTo(
                        turns.stream()
                                .mapToDouble(turn -> turn.path("workedSeconds").asDouble())
                                .sum(),
                        within(0.01));
        assertThat(attempt.path("finalMessage").isNull()).isTrue();
        assertThat(attempt.path("check").isNull()).isTrue();
    }

    @Test
    void showReadsAsAConversation() {
        String id = USER.repository()
                .submit("echo 1 >one; git add one; git commit -qm 'Add one'; echo First", "check", "test -f one");
        USER.awaitEnd(id);
        reply(id, "rm one; echo 2 >two; echo Second");

        assertThat(USER.coppice("show", id).ok().out())
                .containsSubsequence(
                        "Turn 1  task  done",
                        "message   First",
                        " Add one",
                        "check     passed",
                        "Turn 2  reply  check_failed",
                        "asked     rm one;",
                        "message   Second",
                        "commits",
                        "check     failed with exit code 1");
    }

    @Test
    void workThatHasLandedIsNotShownAsIfItStillWaited() {
        Repository repository = USER.repository();
        String id = repository.submit("echo 1 >landed", "title", "Add files");
        USER.awaitEnd(id);
        assertThat(USER.coppice("diff", id).ok().err()).isEmpty();
        USER.coppice("accept", id).ok();
        assertThat(USER.coppice("show", id).ok().out()).endsWith("Next: coppice list\n");

        reply(id, "true");

        assertThat(USER.coppice("show", id).ok().out()).endsWith("Next: coppice list\n");
        assertThat(USER.coppice("diff", id).ok().err()).contains("has all of this already");

        JsonNode attempt = reply(id, "echo 2 >waiting");

        assertThat(USER.coppice("show", id).ok().out())
                .contains("2 files +2 -0, with what has landed")
                .endsWith("Next: coppice diff " + id + ".1\n");
        JsonNode diff = USER.coppice("diff", id, "--json").ok().json();
        assertThat(diff.path("landed").asBoolean(true)).isFalse();
        assertThat(diff.path("patch").asText()).contains("b/waiting").doesNotContain("b/landed");
        assertThat(repository.git(
                        "log", "-2", "--format=%s", attempt.path("branch").asText()))
                .isEqualTo("Add files (turn 3)\nAdd files");
    }

    @Test
    void aReplyThatNeverRanStaysWithItsTurn() {
        try (Installation user = new Installation()) {
            String id = user.repository().submit("echo 1 >one; echo started; sleep 600");
            user.awaitLog(id, "started");
            user.coppice("reply", id, "echo unheard").ok();

            assertThat(user.coppice("stop", "--now").ok().out()).contains("cancelled 1 attempt");
            user.coppice("reply", id, "echo 2 >two").ok();
            user.awaitEnd(id);

            assertThat(user.coppice("show", id).ok().out())
                    .containsSubsequence("Turn 1", "not run   echo unheard", "Turn 2");
        }
    }

    @Test
    void theWaitForAServerIsNoWork() {
        String id = USER.repository().submit("echo started; " + ScriptPause.HOLD + "\necho 1 >one");
        USER.awaitLog(id, "started");
        Instant started =
                Instant.parse(USER.task(id).at("/attempts/0/startedAt").asText());
        USER.killServer();
        new ScriptPause(USER).release(1);
        Waiting.eventually().until(() -> USER.attemptProcesses().isEmpty());
        Instant stopped = Instant.now();
        Waiting.eventually().until(() -> Instant.now().isAfter(stopped.plusSeconds(3)));

        JsonNode attempt = USER.awaitEnd(id).at("/attempts/0");

        Duration inAll =
                Duration.between(started, Instant.parse(attempt.path("endedAt").asText()));
        assertThat(attempt.path("workedSeconds").asDouble()).isPositive().isLessThan(inAll.toMillis() / 1000.0 - 2);
    }

    @Test
    void aReplyThatIsCancelledInTheQueueChangesNothing() {
        String id = ended("echo 1 >one");
        JsonNode before = USER.task(id);
        USER.api("POST", "/queue/pause", "");
        try {
            USER.api("POST", "/tasks/" + id + "/reply", Json.object("text", "rm one"));
            USER.coppice("cancel", id).ok();
        } finally {
            USER.api("POST", "/queue/resume", "");
        }

        assertThat(USER.task(id).toString()).isEqualTo(before.toString());
        assertThat(reply(id, "echo 2 >two").path("turn").asInt()).isEqualTo(2);
    }

    @Test
    void aReplyThatChangesNothingLeavesAFailureAsItIs() {
        String id = ended("echo half >f; exit 1");

        JsonNode attempt = reply(id, "true");

        assertThat(attempt.path("state").asText()).isEqualTo("failed");
        assertThat(attempt.path("reason").asText()).contains("turn 2 changed nothing", "as turn 1 left it");
        assertThat(reply(id, "echo whole >f").path("state").asText()).isEqualTo("done");
    }
}
