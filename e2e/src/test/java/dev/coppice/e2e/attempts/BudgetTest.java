package dev.coppice.e2e.attempts;

import static dev.coppice.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.ScriptPause;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a budget ends or an attempt is cancelled, no process is left and the work so far is on the branch. */
class BudgetTest {
    /** It includes the sandbox's start, which takes seconds on a loaded machine. */
    private static final String BUDGET = "10s";

    private static final String STUBBORN = """
            echo so-far >work.txt
            trap '' TERM
            setsid sleep 9001 &
            (nohup sleep 9002 >/dev/null 2>&1 &)
            """ + ScriptPause.HOLD;

    @AutoClose
    static final Installation USER = new Installation().configure("parallel: 8\ngrace: 2s");

    @AfterEach
    void noProcessIsLeft() {
        assertThat(USER.sandboxLeftovers()).isEmpty();
    }

    @Test
    void anAgentThatIgnoresTermIsKilledWithItsDaemons() {
        JsonNode attempt = USER.run(STUBBORN, "--budget", BUDGET);

        assertThat(attempt.path("state").asText()).isEqualTo("timed_out");
        assertThat(USER.repository().read(attempt, "work.txt")).isEqualTo("so-far");
    }

    @Test
    void termComesFirstAndWhatItSavesIsKept() {
        JsonNode attempt = USER.run("trap 'echo saved >saved.txt; exit 0' TERM; sleep 9000 & wait", "--budget", BUDGET);

        assertThat(attempt.path("state").asText()).isEqualTo("timed_out");
        assertThat(USER.repository().read(attempt, "saved.txt")).isEqualTo("saved");
    }

    @ParameterizedTest
    @ValueSource(strings = {"setup", "check"})
    void everyPhaseHasTheLimit(String phase) {
        JsonNode attempt = USER.run("echo x >x.txt", "--budget", BUDGET, "--" + phase, "echo still busy; sleep 9000");

        assertThat(attempt.path("state").asText()).isEqualTo("timed_out");
        assertThat(attempt.path("phase").asText()).isEqualTo(phase);
        assertThat(attempt.path("errorLines").asText()).contains("still busy");
        assertThat(attempt.get("branch").isTextual()).isEqualTo(phase.equals("check"));
    }

    @Test
    void theBudgetHoldsWhileTheServerIsDead() {
        String id = USER.add(STUBBORN, "--budget", BUDGET);
        new ScriptPause(USER).await(1);

        USER.killServer();

        eventually().until(() -> USER.leftovers().isEmpty());
        JsonNode attempt = USER.coppice("wait", "--json", id).exits(1).json().at("/0/attempts/0");
        assertThat(attempt.path("state").asText()).isEqualTo("timed_out");
        assertThat(USER.repository().read(attempt, "work.txt")).isEqualTo("so-far");
    }

    @Test
    void cancelKeepsTheWork() {
        String id = USER.add(STUBBORN);
        new ScriptPause(USER).await(1);
        assertThat(USER.leftovers()).contains("sleep 86400");

        JsonNode attempt = USER.coppice("cancel", "--json", id).ok().json().at("/attempts/0");

        assertThat(attempt.path("state").asText()).isEqualTo("cancelled");
        assertThat(USER.repository().read(attempt, "work.txt")).isEqualTo("so-far");
    }

    @Test
    void daemonsEndWithAnAgentThatExits() {
        assertThat(USER.run("setsid sleep 9001 & echo x >x.txt").path("state").asText())
                .isEqualTo("done");
    }

    @Test
    void aHundredCancelsDuringStartUpLeaveNothing() throws InterruptedException {
        JsonNode request = Json.object(
                "prompt", "sleep 9000", "repo", USER.repository().path().toString(), "agents", List.of("shell"));
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            ids.add(Json.parse(USER.api("POST", "/tasks", request)).path("id").asText());
            // Not a wait: it spreads the cancels over every moment of a start.
            Thread.sleep(2L * i);
            USER.api("POST", "/tasks/" + ids.get(i) + "/cancel", "");
        }

        assertThat(ids)
                .allSatisfy(id ->
                        assertThat(Json.ofAttempts(USER.awaitEnd(id), "state")).containsExactly("cancelled"));
    }
}
