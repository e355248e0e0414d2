package dev.coppice.e2e.agents;

import static dev.coppice.e2e.harness.Waiting.avoidMidnight;
import static dev.coppice.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.ScriptedModel.Failure;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Limits, costs and follow-ups with real agents, and agents that the user defines. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AgentControlTest {
    private static final String PRICED = "claude:claude-haiku-4-5";
    // Each scripted answer costs 10 cents of input and 4 of output.
    private static final String PRICES = "prices: {claude-haiku: {input: 1000, output: 2000}}\n";

    @AutoClose
    final ScriptedAgents agents = new ScriptedAgents(Account.current()).export("ANTHROPIC_API_KEY", "OPENAI_API_KEY");

    final Installation user = agents.user();

    @BeforeEach
    void reset() {
        agents.reset();
        agents.eachModel(model -> model.script("echo edit >>README.md"));
    }

    private JsonNode run(String agent, String... options) {
        return agents.ended(agents.add("Edit", List.of(agent), options)).get(0);
    }

    private static void assertState(JsonNode attempt, String state) {
        assertThat(attempt.path("state").asText()).as("%s", attempt).isEqualTo(state);
    }

    @Test
    void oneAgentsLimitHoldsOnlyItsOwnTasksAndIsAnnouncedOnce() {
        try (WebhookReceiver hook = new WebhookReceiver()) {
            agents.configure("notify: [{webhook: '" + hook.url() + "'}]", Json.object());
            agents.model("claude").fail(Failure.QUOTA, Duration.ofSeconds(3));
            String held = agents.add("Edit", List.of("claude"), "-n", "10");
            eventually().until(() -> Json.ofAttempts(user.task(held), "state").contains("waiting"));

            assertThat(agents.ended(agents.add("Edit", List.of("codex"), "-n", "2")))
                    .allSatisfy(attempt -> assertState(attempt, "done"));
            assertThat(Json.ofAttempts(user.task(held), "ended")).containsOnly("false");

            // With none running, since a limit that is reported after it has been lifted counts as a new one.
            user.coppice("pause").ok();
            eventually().until(() -> !Json.ofAttempts(user.task(held), "state").contains("running"));
            agents.model("claude").fail(Failure.NONE);
            user.coppice("resume").ok();
            assertThat(agents.ended(held)).allSatisfy(attempt -> assertState(attempt, "done"));
            eventually()
                    .until(() -> hook.accepted().stream()
                            .anyMatch(event -> event.at("/task/id").asText().equals(held)
                                    && event.at("/task/ended").asBoolean()));
            assertThat(hook.accepted())
                    .filteredOn(event -> event.path("event").asText().equals("waiting"))
                    .hasSize(1);
        }
    }

    @Test
    void aSilentAgentStalls() {
        agents.model("claude").fail(Failure.HANG);

        JsonNode attempt = run("claude", "--stall", "2s");

        assertState(attempt, "timed_out");
        assertThat(attempt.path("reason").asText()).contains("stalled");
    }

    @Test
    void anAgentOfTheUsersOwnIsMeteredAndItsModelTrafficCountsAsLife() {
        // The first call waits for the meter to start, so the agent falls silent only after that.
        String script = """
                ask() {
                  curl -sf -o answer.json -H "Authorization: Bearer $KEY" -d '{"model": "m", "messages": []}' "$URL/v1/messages"
                }
                ask &
                while kill -0 $! 2>/dev/null; do echo waiting; sleep 0.2; done
                SECONDS=0
                while [ $SECONDS -lt 8 ]; do
                  ask
                  sleep 0.2
                done""";
        agents.configure(
                "",
                Json.object(
                        "mine",
                        Json.object(
                                "command", List.of("bash", "-c", script),
                                "upstream", agents.model("gemini").origin(),
                                "key", Json.object("command", "echo key-from-a-command"),
                                "env", Json.object("URL", "{gateway}", "KEY", "{key}"))));

        JsonNode attempt = run("mine", "--stall", "5s");

        assertState(attempt, "done");
        assertThat(agents.lastCall("gemini").credentials()).containsExactly("key-from-a-command");
        assertThat(attempt.at("/tokens/input").asInt())
                .isEqualTo(agents.calls("gemini").size() * ScriptedModel.INPUT_TOKENS);
    }

    @Test
    void theDefaultIsTheConfiguredAgentWhichNeedsNoGatewayOrElseTheFirstInstalled() {
        assertThat(agents.ended(agents.add("Edit", List.of()))
                        .get(0)
                        .path("agent")
                        .asText())
                .isEqualTo("claude");

        agents.configure("agent: mine", Json.object("mine", Json.object("command", "cp {promptFile} asked.txt")));
        JsonNode attempt = agents.ended(agents.add("Do it my way", List.of())).get(0);

        assertThat(user.repository().read(attempt, "asked.txt")).isEqualTo("Do it my way");
        assertThat(attempt.path("tokens").isNull()).isTrue();
    }

    @Test
    void whatCannotRunOrBeMeteredIsRefusedUpFront() {
        assertThat(user.coppice("add", "--agent", "shell", "--max-cost", "1", "true")
                        .refusal(2))
                .contains("cannot meter");
        assertThat(user.coppice("add", "--agent", "opencode:other/model", "Edit")
                        .refusal(2))
                .contains("no account for the model other/model", "openai/ or");
    }

    @Test
    void aCostLimitEndsTheAgentBeforeItsNextRequest() {
        agents.configure(PRICES, Json.object());

        JsonNode attempt = run(PRICED, "--max-cost", "0.10");

        assertState(attempt, "over_budget");
        assertThat(agents.calls("claude")).hasSize(1);
        assertThat(attempt.path("costUsd").asDouble()).isBetween(0.1399, 0.1401);
    }

    @Test
    void anAgentThatTheDailyCapCannotCountIsWarnedOf() {
        agents.configure("dailyCost: 1000", Json.object("mine", Json.object("command", "true")));

        String id = agents.add("Edit", List.of("mine", "codex"));
        user.coppice("cancel", id).ok();

        assertThat(user.awaitEnd(id).path("warnings").toString())
                .contains("dailyCost does not count mine")
                .doesNotContain("count codex");
    }

    @Test
    void theDailyCapHoldsTheQueueUntilResumed() {
        avoidMidnight();
        agents.configure(PRICES, Json.object());
        assertThat(run(PRICED).path("costUsd").asDouble()).isBetween(0.2799, 0.2801);
        agents.configure(PRICES + "dailyCost: 0.25", Json.object());

        String id = agents.add("Edit", List.of(PRICED));

        eventually().until(() -> user.api("GET", "/queue", "").contains("today's cap"));
        assertThat(Json.ofAttempts(user.task(id), "state")).containsExactly("queued");
        user.coppice("resume").ok();
        assertState(agents.ended(id).get(0), "done");
    }

    @Test
    void aFailedCheckGoesBackToTheSameConversation() {
        JsonNode attempt =
                run("codex", "--repair", "1", "--check", "echo lacks-$((6*7)); [ $(grep -c edit README.md) = 2 ]");

        assertState(attempt, "done");
        assertThat(attempt.path("turn").asInt()).isEqualTo(2);
        assertThat(agents.lastCall("codex").body()).contains("lacks-42", ScriptedModel.FINAL_TEXT);
    }

    @Test
    void aPlanChangesNothingUntilItIsApproved() {
        JsonNode plan = run("claude", "--plan");
        assertState(plan, "planned");
        assertThat(plan.path("branch").isNull()).isTrue();
        assertThat(plan.path("finalMessage").asText()).isEqualTo(ScriptedModel.FINAL_TEXT);

        String id = plan.path("id").asText();
        user.coppice("reply", id, "--approve").ok();

        JsonNode attempt = agents.ended(id).get(0);
        assertState(attempt, "done");
        assertThat(user.repository().read(attempt, "README.md")).isEqualTo("A project.\nedit");
        assertThat(agents.lastCall("claude").body()).contains("end with a plan", "Your plan is approved");
    }
}
