package dev.coppice.e2e.recovery;

import static dev.coppice.e2e.harness.ScriptedAgents.NAMES;
import static dev.coppice.e2e.harness.Waiting.avoidMidnight;
import static dev.coppice.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.MountedServer;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.ScriptedModel.Failure;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Crashes, outages and refusals with the four real agents, and with nobody there. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(1)
class NightTest {
    // Gemini CLI forgets its last command when it resumes, and a scripted model then asks for it again.
    private static final String WORK = "grep -q edit README.md || echo edit >>README.md; echo answer-$((6*7))";

    @AutoClose
    final ScriptedAgents agents = new ScriptedAgents(Account.current()).exportKeys();

    @AutoClose
    final WebhookReceiver hook = new WebhookReceiver();

    final Installation user = agents.user();

    @BeforeEach
    void reset() {
        agents.reset();
        configure("");
        agents.eachModel(model -> model.script(WORK));
    }

    private void configure(String yaml) {
        agents.configure("notify: [{webhook: '" + hook.url() + "'}]\n" + yaml, Json.object());
    }

    private List<JsonNode> attempts(String id) {
        return Json.items(user.task(id).path("attempts")).toList();
    }

    private static boolean hasWorked(ScriptedModel.Request request) {
        return request.body().contains("answer-42");
    }

    private void awaitCallsAfterWork(List<String> names, int least) {
        eventually()
                .until(() -> names.stream()
                        .allMatch(name -> agents.calls(name).stream()
                                        .filter(NightTest::hasWorked)
                                        .count()
                                >= least));
    }

    private void assertDoneOnce(List<JsonNode> attempts) {
        assertThat(attempts).allSatisfy(attempt -> {
            assertThat(attempt.path("state").asText()).as("%s", attempt).isEqualTo("done");
            assertThat(user.repository().read(attempt, "README.md"))
                    .as("%s", attempt)
                    .isEqualTo("A project.\nedit");
        });
    }

    @Test
    void aCrashedServerComesBackWithItsKeysAndAllFinishWithTheirWholeBill() {
        agents.eachModel(model -> model.failWhen(NightTest::hasWorked, Failure.SLOW, null));
        String running = agents.add("Edit", NAMES);
        String queued = agents.add("Edit", List.of("claude"));
        awaitCallsAfterWork(NAMES, 1);

        user.crashServer();
        awaitCallsAfterWork(NAMES, 2);
        agents.eachModel(model -> model.fail(Failure.NONE));

        List<JsonNode> attempts = Stream.of(running, queued)
                .flatMap(id -> Json.items(hook.await(id).at("/task/attempts")))
                .toList();
        assertDoneOnce(attempts);
        assertThat(attempts.stream()
                        .mapToInt(attempt -> attempt.at("/tokens/output").asInt())
                        .sum())
                .isEqualTo(NAMES.stream()
                        .flatMap(name -> agents.model(name).bills().stream())
                        .mapToInt(ScriptedModel.Bill::output)
                        .sum());
        eventually().until(() -> user.meters().isEmpty());
        assertThat(user.exec(
                                "grep",
                                "-rlsa",
                                "-D",
                                "skip",
                                "sk-7f3a9c-",
                                user.data().toString())
                        .out())
                .isEmpty();
    }

    @Test
    void anAgentThatGaveUpWhileNoServerRanGoesOn() {
        String id = addWithOneHungCall("codex", "codex");
        user.killServer();
        eventually().until(() -> user.sandboxLeftovers().isEmpty());

        List<JsonNode> attempts = agents.ended(id);

        assertDoneOnce(attempts);
        assertThat(attempts.get(0).at("/turns/0/reason").asText())
                .isEqualTo("outage: Coppice's server was not running");
        eventually().until(() -> user.meters().isEmpty());
    }

    @Test
    void aMeterThatDiesIsStartedAgainAndTheCallThatItLostIsAnEstimate() {
        String id = addWithOneHungCall("claude", "claude:claude-haiku-4-5");

        // An earlier test's meter may still be on its way out.
        List<ProcessHandle> meters = eventually().until(user::meters, found -> found.size() == 1);
        meters.get(0).destroyForcibly();

        List<JsonNode> attempts = agents.ended(id);
        assertDoneOnce(attempts);
        assertThat(attempts.get(0).path("costEstimated").asBoolean()).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"OVERLOADED", "DROP", "CUT"})
    void eachWaitsOutAnOutageWithItsWorkSavedAndGoesOnInTheSameConversation(Failure outage) {
        agents.eachModel(model -> model.failWhen(NightTest::hasWorked, outage, null));
        String id = agents.add("Prune the hazel", NAMES);

        Set<String> waited = new HashSet<>();
        eventually().until(() -> {
            for (JsonNode attempt : attempts(id)) {
                assertThat(attempt.path("ended").asBoolean()
                                && !waited.contains(attempt.path("agent").asText()))
                        .as("%s", attempt)
                        .isFalse();
                if (attempt.path("waitingFor").asText().equals("outage")
                        && waited.add(attempt.path("agent").asText())) {
                    assertThat(user.repository().read(attempt, "README.md")).endsWith("edit");
                    assertThat(attempt.path("reason").asText())
                            .startsWith("outage: ")
                            .contains("keeps trying until");
                    agents.model(attempt.path("agent").asText()).fail(Failure.NONE);
                }
            }
            return waited.size() == NAMES.size();
        });

        assertDoneOnce(agents.ended(id));
        assertThat(NAMES)
                .allSatisfy(name -> assertThat(agents.lastCall(name).body())
                        .as(name)
                        .containsSubsequence("Prune the hazel", "Prune the hazel", "cut short"));
        assertThat(hook.await(id).path("event").asText()).isEqualTo("done");
        assertThat(attempts(id))
                .allSatisfy(attempt -> assertThat(attempt.at("/tokens/input").asInt())
                        .isEqualTo(agents.model(attempt.path("agent").asText()).bills().stream()
                                .mapToInt(ScriptedModel.Bill::input)
                                .sum()));
    }

    @Test
    void aReplyGoesOnThoughTheAgentHasDroppedItsConversation() {
        agents.model("gemini").failWhen(NightTest::hasWorked, Failure.HANG, null);
        String id = agents.add("Edit", List.of("gemini"));
        eventually().until(() -> agents.calls("gemini").stream().anyMatch(NightTest::hasWorked));
        user.coppice("cancel", id).ok();
        agents.ended(id);
        agents.model("gemini").fail(Failure.NONE);
        agents.model("gemini").script("touch more");

        user.coppice("reply", id, "Add more").ok();

        assertDoneOnce(agents.ended(id));
        assertThat(agents.lastCall("gemini").body()).contains("Edit", "Add more", "You have worked on this before");
    }

    @Test
    void anOutageTakesNothingFromTheBudgetAndFailsWithItsCauseAtTheStatedTime() {
        configure("outageWait: 20s\nparallel: 1");
        agents.model("claude").fail(Failure.OVERLOADED);

        String id = agents.add("Edit", List.of("claude"), "-n", "2", "--budget", "20s");

        List<JsonNode> attempts = agents.ended(id);
        assertThat(attempts)
                .allSatisfy(attempt ->
                        assertThat(attempt.path("reason").asText()).contains("status 503, Overloaded", "lasted 20s"));
        assertThat(attempts.get(1).path("startedAt").isNull()).isTrue();
        eventually()
                .untilAsserted(() -> assertThat(hook.accepted())
                        .filteredOn(event -> event.at("/task/id").asText().equals(id))
                        .map(event -> event.path("event").asText())
                        .containsExactly("waiting", "failed"));
    }

    @Test
    void whatWaitingCannotCureEndsAtOnceWithTheCauseAndTheFix() {
        agents.model("claude")
                .refuse(request -> true, 404, error("'type':'not_found_error','message':'model: claude-retired'"));
        agents.model("codex")
                .refuse(request -> true, 429, error("'type':'usage_not_included','message':'Not in your plan'"));
        agents.model("gemini")
                .refuse(
                        request -> true,
                        429,
                        error(
                                "'code':429,'status':'RESOURCE_EXHAUSTED','message':'Quota exceeded for metric: requests, limit: 0'"));
        agents.model("opencode")
                .refuse(
                        request -> true,
                        429,
                        error(
                                "'type':'tokens','code':'rate_limit_exceeded','message':'Request too large for gpt-5: Limit 30000'"));

        List<JsonNode> attempts = agents.ended(agents.add("Edit", NAMES));

        assertThat(attempts)
                .allSatisfy(attempt -> assertThat(attempt.path("state").asText())
                        .as("%s", attempt)
                        .isEqualTo("failed"));
        assertThat(attempts.get(0).path("reason").asText()).contains("claude-retired", "--agent claude:MODEL");
        assertThat(attempts.get(1).path("reason").asText()).contains("Not in your plan", "check its plan");
        assertThat(attempts.get(2).path("reason").asText()).contains("limit: 0", "--agent gemini:MODEL");
        assertThat(attempts.get(3).path("reason").asText()).contains("Request too large", "a higher limit");
    }

    private static String error(String fields) {
        return ("{'error':{" + fields + "}}").replace('\'', '"');
    }

    @ParameterizedTest
    @EnumSource(names = {"QUOTA", "OVERLOADED"})
    void geminiGoesOnWithoutItsRoutingModel(Failure failure) {
        agents.model("gemini").failWhen(request -> request.path().endsWith(":generateContent"), failure, null);

        List<JsonNode> attempts = agents.ended(agents.add("Edit", List.of("gemini")));

        assertDoneOnce(attempts);
        assertThat(attempts.get(0).path("turn").asInt()).isOne();
        assertThat(agents.calls("gemini")).anyMatch(call -> call.path().endsWith(":generateContent"));
    }

    @Test
    void aRefusedKeyFailsOneAttemptAndTheRestGoOnWithANewKey() {
        agents.configure(
                "parallel: 1\nnotify: [{webhook: '" + hook.url() + "'}]",
                Json.object("claude", Json.object("secrets", Json.object("STAGE", Json.object("env", "STAGE")))));
        user.export("STAGE", "staging-password");
        agents.model("claude").script(WORK + "; echo $STAGE | cut -c1-7 >stage");
        agents.model("claude")
                .failWhen(request -> !request.credentials().contains("sk-new"), Failure.UNAUTHORIZED, null);
        String id = agents.add("Edit", List.of("claude"), "-n", "3");
        assertThat(hook.await(id).path("text").asText()).contains("refused the key", "coppice resume");
        assertThat(Json.ofAttempts(user.task(id), "state")).containsExactly("failed", "waiting", "waiting");

        user.export("ANTHROPIC_API_KEY", "sk-new")
                .export("STAGE", "production-password")
                .coppice("resume")
                .ok();
        agents.exportKeys();

        assertDoneOnce(agents.ended(id).subList(1, 3));
        assertThat(user.repository().read(agents.ended(id).get(1), "stage")).isEqualTo("staging");
    }

    @Test
    void withNoPricesSetAStoppedAgentCountsAgainstTheCapsAndAnUnknownModelIsAnEstimate() {
        avoidMidnight();
        double before =
                Json.parse(user.api("GET", "/queue", "")).path("spentTodayUsd").asDouble();
        String id = addWithOneHungCall("claude", "claude:claude-haiku-4-5");
        // One answer, at $1 and $5 for a million tokens, counts while the agent still runs.
        eventually()
                .untilAsserted(() -> assertThat(Json.parse(user.api("GET", "/queue", ""))
                                        .path("spentTodayUsd")
                                        .asDouble()
                                - before)
                        .isCloseTo(0.0002, within(1e-9)));
        user.coppice("cancel", id).ok();
        JsonNode stopped = agents.ended(id).get(0);
        assertThat(stopped.path("costUsd").asDouble()).isCloseTo(0.0002, within(1e-9));
        assertThat(stopped.path("costEstimated").asBoolean())
                .as("the cancel cut a call that the provider had taken")
                .isTrue();

        JsonNode unknown = agents.ended(agents.add("Edit", List.of("codex:made-up"), "--max-cost", "0.005"))
                .get(0);

        assertThat(unknown.path("state").asText()).isEqualTo("over_budget");
        assertThat(user.coppice("show", unknown.path("id").asText()).ok().out()).contains("(estimate)", "lack made-up");
    }

    @Test
    void anAgentThatAFullDiskHasFailedGoesOnOnceThereIsRoom() {
        try (ScriptedAgents other = new ScriptedAgents(Account.current()).exportKeys()) {
            Installation owner = other.user();
            other.configure("minFreeDisk: 8MiB", Json.object());
            MountedServer.startOnDemand(owner, "100m");
            other.model("claude").script(WORK + "; " + ScriptPause.HOLD);
            String id = owner.repository().submit("Edit", "agents", List.of("claude"), "network", "none");
            new ScriptPause(owner).await(1);
            Path filler = owner.data().resolve("filler");
            owner.exec("dd", "if=/dev/zero", "of=" + filler, "bs=4k").exits(1);
            new ScriptPause(owner).release(1);
            eventually()
                    .until(() -> owner.attemptProcesses().stream()
                            .map(Processes::commandLine)
                            .noneMatch(line -> line.contains("supervise.sh")));
            other.model("claude").script("true");
            owner.exec("truncate", "-s", "-4M", filler.toString()).ok();
            eventually().until(() -> owner.task(id).at("/attempts/0/turn").asInt() == 2);

            owner.exec("rm", filler.toString()).ok();

            JsonNode attempt = other.ended(id).get(0);
            assertThat(attempt.at("/turns/0/reason").asText()).isEqualTo("outage: the disk was full");
            assertThat(attempt.path("state").asText()).as("%s", attempt).isEqualTo("done");
            assertThat(owner.repository().read(attempt, "README.md")).isEqualTo("A project.\nedit");
        }
    }

    /** The agent has made its edit and waits for an answer that never comes. Later calls are answered. */
    private String addWithOneHungCall(String preset, String agent) {
        agents.model(preset).failWhen(NightTest::hasWorked, Failure.HANG, null);
        String id = agents.add("Edit", List.of(agent));
        awaitCallsAfterWork(List.of(preset), 1);
        agents.model(preset).fail(Failure.NONE);
        return id;
    }
}
