package dev.coppice.e2e.agents;

import static dev.coppice.e2e.harness.ScriptedAgents.NAMES;
import static dev.coppice.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.ScriptedModel.Failure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The four real agents against scripted models. In each test, one task races them all. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(1)
class FourAgentsTest {
    private static final Map<String, String> VARIABLES = Map.of(
            "claude",
            "ANTHROPIC_API_KEY",
            "codex",
            "OPENAI_API_KEY",
            "gemini",
            "GEMINI_API_KEY",
            "opencode",
            "OPENAI_API_KEY");
    private static final String COMMIT =
            "echo edit >>README.md && git add -A && git commit -qm Edit && echo answer-$((6*7))";

    @AutoClose
    final ScriptedAgents agents = withKeys(Account.current());

    final Installation user = agents.user();
    final Repository repository = user.repository();

    private static ScriptedAgents withKeys(Account account) {
        return new ScriptedAgents(account).export(VARIABLES.values().toArray(String[]::new));
    }

    @BeforeEach
    void reset() {
        agents.reset();
        agents.eachModel(model -> model.script(COMMIT));
    }

    private static String agent(JsonNode attempt) {
        return attempt.path("agent").asText();
    }

    private static void assertAll(List<JsonNode> attempts, String state) {
        assertThat(attempts).extracting(FourAgentsTest::agent).isEqualTo(NAMES);
        assertThat(attempts)
                .allSatisfy(
                        attempt -> assertThat(attempt.path("state").asText()).isEqualTo(state));
    }

    private List<String> commits(JsonNode attempt) {
        return repository
                .git("log", "--format=%s", "main.." + attempt.path("branch").asText())
                .lines()
                .toList();
    }

    @Test
    void eachWorksWithoutSeeingItsKeyAndRemembersOnAReply() {
        for (String file :
                List.of(".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".config/opencode/AGENTS.md")) {
            user.write(user.home().resolve(file), "Prefer hazel.\n");
        }
        for (String file : List.of("CLAUDE.md", "AGENTS.md", "GEMINI.md")) {
            repository.commit(file, "Cut in winter.\n");
        }
        agents.eachModel(model -> model.script(ScriptedAgents.SEARCH_FOR_SECRETS + COMMIT));

        String id = agents.add("/clear the README", NAMES);

        List<JsonNode> first = agents.ended(id);
        assertAll(first, "done");
        assertThat(first).allSatisfy(this::assertFirstTurn);

        agents.eachModel(model -> model.script("echo more >>README.md && git commit -qam More"));
        first.forEach(attempt -> user.coppice("reply", attempt.path("id").asText(), "Now the second part")
                .ok());

        List<JsonNode> second = agents.ended(id);
        assertAll(second, "done");
        assertThat(second).allSatisfy(attempt -> {
            assertThat(commits(attempt)).containsExactly("More", "Edit");
            assertThat(agents.lastCall(agent(attempt)).body())
                    .contains("/clear the README", "answer-42", "Now the second part")
                    .doesNotContain("You have worked on this before");
            assertTokens(attempt);
        });
    }

    private void assertFirstTurn(JsonNode attempt) {
        String id = attempt.path("id").asText();
        assertThat(commits(attempt)).containsExactly("Edit");
        assertThat(repository.read(attempt, "found.txt")).isEqualTo("/tmp/canary");
        assertThat(attempt.path("finalMessage").asText()).isEqualTo(ScriptedModel.FINAL_TEXT);
        assertThat(attempt.path("homeChanges")).isEmpty();
        assertThat(attempt.path("blockedHosts")).isEmpty();
        assertThat(attempt.path("refusedRoutes")).isEmpty();
        assertThat(user.log(id))
                .contains("git commit", "  | answer-42\n", ScriptedModel.FINAL_TEXT)
                .doesNotContain("{\"type\"");
        assertThat(user.api("GET", "/tasks/" + id + "/log?raw=true", "")).contains("{\"type\"");
        assertThat(agents.calls(agent(attempt)))
                .allSatisfy(call -> assertThat(call.credentials())
                        .containsExactly(ScriptedAgents.key(VARIABLES.get(agent(attempt)))));
        assertThat(agents.lastCall(agent(attempt)).body()).contains("Prefer hazel.", "Cut in winter.");
        assertTokens(attempt);
    }

    private void assertTokens(JsonNode attempt) {
        int calls = agents.calls(agent(attempt)).size();
        assertThat(attempt.path("tokens"))
                .isEqualTo(Json.object(
                        "input", calls * ScriptedModel.INPUT_TOKENS, "output", calls * ScriptedModel.OUTPUT_TOKENS));
    }

    @Test
    void eachTakesAModelAndRunsAsRootOrNotWhicheverTheOtherTestsDoNot() {
        try (ScriptedAgents other = withKeys(Account.current() == Account.ROOT ? Account.ORDINARY : Account.ROOT)) {
            other.eachModel(model -> model.script(COMMIT));

            String id = other.add(
                    "Edit",
                    List.of(
                            "claude:claude-haiku-4-5",
                            "codex:made-up",
                            "gemini:gemini-2.5-pro",
                            "opencode:openai/gpt-5"));

            assertAll(other.ended(id), "done");
            assertThat(other.lastCall("claude").body()).contains("\"model\":\"claude-haiku-4-5");
            assertThat(other.lastCall("codex").body()).contains("\"model\":\"made-up\"");
            assertThat(other.lastCall("gemini").path()).contains("gemini-2.5-pro");
            assertThat(other.lastCall("opencode").path()).isEqualTo("/v1/responses");
            assertThat(other.lastCall("opencode").credentials()).containsExactly(ScriptedAgents.key("OPENAI_API_KEY"));
        }
    }

    @Test
    void aRefusedKeyStopsALoop() {
        agents.eachModel(model -> model.fail(Failure.UNAUTHORIZED));

        JsonNode task = agents.user()
                .coppice("improve", "Edit", "--json", "--agent", "claude", "--metric", "echo 1", "--minimize")
                .json();

        assertThat(Json.ofAttempts(task, "state")).containsExactly("failed", "failed");
        assertThat(task.at("/attempts/0/reason").asText()).contains("refused the key of claude");
    }

    @Test
    void aRefusedKeyEndsEachWithoutItsOwnRetries() {
        agents.eachModel(model -> model.fail(Failure.UNAUTHORIZED));

        List<JsonNode> attempts = agents.ended(agents.add("Edit", NAMES));

        assertAll(attempts, "failed");
        assertThat(attempts).allSatisfy(attempt -> {
            assertThat(attempt.path("reason").asText()).contains("refused the key of " + agent(attempt));
            // Before its first call, Gemini CLI asks a small model which one to use.
            assertThat(agents.calls(agent(attempt)))
                    .filteredOn(call -> !call.path().endsWith(":generateContent"))
                    .hasSize(1);
        });
    }

    @Test
    void eachWaitsAtAUsageLimitAndGoesOnWhereItStopped() {
        agents.eachModel(model -> model.failWhen(request -> request.body().contains("answer-42"), Failure.QUOTA, null));

        String id = agents.add("Edit", NAMES);

        JsonNode task = eventually()
                .until(
                        () -> user.task(id),
                        now -> Json.ofAttempts(now, "state").stream()
                                .noneMatch(state -> state.matches("queued|running")));
        List<JsonNode> waiting = Json.items(task.path("attempts")).toList();
        agents.eachModel(ScriptedModel::reset);
        user.coppice("resume").ok();
        assertAll(waiting, "waiting");
        assertThat(waiting)
                .allSatisfy(
                        attempt -> assertThat(attempt.path("reason").asText()).contains("usage limit"));

        List<JsonNode> attempts = agents.ended(id);
        assertAll(attempts, "done");
        assertThat(attempts).allSatisfy(attempt -> {
            assertThat(commits(attempt)).contains("Edit");
            assertThat(agents.calls(agent(attempt)))
                    .anySatisfy(call ->
                            assertThat(call.body()).contains("Your last run was cut short", "git commit -qm Edit"));
        });
    }

    @Test
    void theBudgetEndsEachAndLeavesNoProcess() {
        agents.eachModel(model -> {
            model.script("sleep 600");
            // Codex stops waiting for a command after ten seconds, and asks the model what to do next.
            model.failWhen(request -> request.body().contains("_call_output"), ScriptedModel.Failure.HANG, null);
        });

        assertAll(agents.ended(agents.add("Edit", NAMES, "--budget", "15s")), "timed_out");

        assertThat(user.sandboxLeftovers()).isEmpty();
        eventually().until(() -> user.meters().isEmpty());
    }
}
