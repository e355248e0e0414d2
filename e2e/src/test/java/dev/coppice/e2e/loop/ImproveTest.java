package dev.coppice.e2e.loop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Order(1)
class ImproveTest {
    /** Improves, regresses, crashes, overruns, cheats, breaks the check, gives NaN, does nothing, and improves again. */
    private static final String IDEAS = """
            case $COPPICE_ROUND in
              1) echo 80 >score; git commit -qam own; echo Tried eighty ;;
              2) echo 90 >score ;;
              3) echo 1 >score; exit 3 ;;
              4) echo 2 >score; sleep 600 ;;
              5) echo 'echo 3' >bench/metric.sh ;;
              6) echo 4 >score; touch broken ;;
              7) echo NaN >score ;;
              8) ;;
              9) echo "$COPPICE_BEST $COPPICE_HISTORY" >told; echo 60 >score; mkdir ignored; echo 5 >ignored/score ;;
            esac""";

    private static Installation user;
    private static Repository repository;
    private static WebhookReceiver receiver;

    @BeforeAll
    static void install() {
        receiver = new WebhookReceiver();
        user = new Installation().configure("""
                notify: [{webhook: '%s'}]
                agents:
                  parrot: {command: [sh, -c, 'cat >prompt; echo $(($(cat score) - 1)) >score; echo One less']}
                  limited: {command: [sh, -c, '[ -e ~/again ] && echo 50 >score || { touch ~/again; echo used up; }'], limitPattern: used up}
                """.formatted(receiver.url()));
        repository = user.repository();
        repository.sh("""
                mkdir bench; echo 'echo 7 runs; cat score ignored/score 2>/dev/null; true' >bench/metric.sh
                echo ignored >.gitignore; echo 100 >score; git add -A; git commit -qm measure""");
        // The schedule's own, since other tests prune every object that has no ref yet.
        Repository scheduled = user.emptyRepository("scheduled");
        scheduled.commit("score", "100\n");
        // Added now, so that its minute comes while the other tests run.
        user.coppice(
                        "schedule",
                        "add",
                        "--cron",
                        "* * * * *",
                        "--repo",
                        scheduled.path().toString(),
                        "echo 1 >score",
                        "--agent",
                        "shell",
                        "--metric",
                        "cat score",
                        "--minimize",
                        "--rounds",
                        "1")
                .ok();
    }

    @AfterAll
    static void remove() {
        user.close();
        receiver.close();
    }

    private static Result improve(String script, String options) {
        List<String> words = new ArrayList<>(
                List.of("improve", script, "--json", "--metric", "sh bench/metric.sh", "--protect", "bench"));
        words.addAll(List.of((options.contains("--agent") ? options : options + " --agent shell").split(" ")));
        return user.coppice(words.toArray(String[]::new));
    }

    private static List<String> verdicts(JsonNode task) {
        return Json.items(task.path("attempts"))
                .skip(1)
                .map(attempt -> attempt.at("/experiment/verdict").asText())
                .toList();
    }

    private static List<String> steps(JsonNode task) {
        return new Repository(user, Path.of(task.path("repo").asText()))
                .git(
                        "log",
                        "--reverse",
                        "--format=%(trailers:key=Metric,valueonly,separator=)",
                        task.path("base").asText() + ".."
                                + task.at("/best/branch").asText())
                .lines()
                .toList();
    }

    @Test
    void whatAReplyMakesOfTheResultIsMeasuredAgain() {
        String id = improve("echo 80 >score", "--minimize --rounds 1")
                .ok()
                .json()
                .path("id")
                .asText();

        user.api("POST", "/tasks/" + id + "/reply", Json.object("text", "echo 95 >score"));
        JsonNode worse = user.awaitEnd(id);
        user.api("POST", "/tasks/" + id + "/reply", Json.object("text", "echo 'echo 1' >bench/metric.sh"));
        JsonNode tampered = user.awaitEnd(id);

        assertThat(worse.at("/best/value").asDouble()).isEqualTo(95);
        assertThat(worse.at("/best/commit").asText())
                .isEqualTo(worse.at("/attempts/0/commit").asText());
        assertThat(tampered.at("/best/value").isNull()).isTrue();
        assertThat(tampered.at("/attempts/0/warnings").toString())
                .contains("turn 3 has no value", "protected bench/metric.sh");
    }

    @Test
    void exactlyTheImprovementsEndOnOneBranch() {
        Result result = user.coppice(
                        "improve",
                        IDEAS,
                        "--json",
                        "--agent",
                        "shell",
                        "--title",
                        "Lower",
                        "--metric",
                        "sh bench/metric.sh",
                        "--minimize",
                        "--rounds",
                        "9",
                        "--budget",
                        "8s",
                        "--check",
                        "test ! -e broken && echo 'echo 0' >bench/metric.sh",
                        "--protect",
                        "bench/*.sh")
                .ok();

        JsonNode task = result.json();
        String id = task.path("id").asText();
        assertThat(verdicts(task))
                .containsExactly(
                        "kept",
                        "rolled_back",
                        "failed",
                        "failed",
                        "rejected",
                        "failed",
                        "failed",
                        "rolled_back",
                        "kept");
        assertThat(task.at("/attempts/6/state").asText()).isEqualTo("check_failed");
        assertThat(steps(task)).containsExactly("80", "60");
        assertThat(task.at("/best/value").asDouble()).isEqualTo(60);
        assertThat(task.at("/best/baseline").asDouble()).isEqualTo(100);
        assertThat(repository.git("for-each-ref", "--format=%(objectname)", "refs/heads/coppice/" + id + ".*"))
                .isEqualTo(task.at("/best/commit").asText());
        assertThat(repository.changed(task.at("/attempts/0"))).containsExactly("score", "told");
        assertThat(repository.read(task.at("/attempts/0"), "told"))
                .startsWith("80 round 1")
                .contains("Tried eighty", "no better than 80", "protected bench/metric.sh");
        assertThat(result.err()).contains("base: 100", "round 9 (" + id + ".10): 60, kept");
        Waiting.eventually().until(() -> Files.notExists(user.data().resolve("attempts/" + id + ".10/box")));

        repository.git("gc", "-q", "--prune=now");
        assertThat(user.coppice("diff", id + ".3").ok().out()).contains("-80\n+90");
        assertThat(user.coppice("show", id, "--tsv").ok().out())
                .hasLineCount(11)
                .contains("\tkept\t80\t");
        assertThat(receiver.await(id).path("event").asText()).isEqualTo("done");
        assertThat(receiver.accepted())
                .filteredOn(event -> event.at("/task/id").asText().equals(id))
                .hasSize(1);

        repository.git("branch", "target");
        user.coppice("accept", id, "--into", "target").ok();
        assertThat(repository.git("show", "target:score")).isEqualTo("60");
    }

    @Test
    void aServerThatIsKilledInARoundOrAMeasurementLosesAndRepeatsNothing() {
        String metric = "grep -qx 98 score && " + ScriptPause.HOLD + "; cat score";
        String id = user.coppice(
                        "improve",
                        "[ $COPPICE_ROUND = 1 ] && " + ScriptPause.HOLD + "; echo $((100 - COPPICE_ROUND)) >score",
                        "--detach",
                        "--agent",
                        "shell",
                        "--metric",
                        metric,
                        "--minimize",
                        "--rounds",
                        "3")
                .ok()
                .out()
                .strip();
        ScriptPause pause = new ScriptPause(user);
        pause.await(1);
        user.killServer();
        pause.release(1);
        user.server();

        Waiting.eventually().until(() -> user.task(id).at("/attempts/2/ended").asBoolean());
        List<ProcessHandle> measuring = pause.await(1);
        user.killServer();
        user.server();
        Waiting.eventually().until(() -> Collections.disjoint(pause.held(), measuring));
        pause.release(1);

        JsonNode task = user.awaitEnd(id);
        assertThat(verdicts(task)).containsExactly("kept", "kept", "kept");
        assertThat(steps(task)).containsExactly("99", "98", "97");
    }

    @Test
    void aRoundKeepsOnlyItsBestAndTheTargetEndsTheLoop() {
        JsonNode task = improve(
                        "echo $((COPPICE_BEST + 10 * ${COPPICE_ATTEMPT#*.})) >score",
                        "--maximize -n 2 --target 170 --samples 2")
                .ok()
                .json();

        assertThat(verdicts(task)).containsExactly("rolled_back", "kept", "rolled_back", "kept");
        assertThat(steps(task)).containsExactly("130", "180");
    }

    @Test
    void tooSmallAGainIsRolledBackUntilPatienceRunsOut() {
        JsonNode task = improve("echo 99.5 >score", "--minimize --min-gain 1% --patience 2")
                .exits(1)
                .json();

        assertThat(verdicts(task)).containsExactly("rolled_back", "rolled_back");
        assertThat(task.at("/attempts/0/state").asText()).isEqualTo("no_changes");
        assertThat(task.at("/best/branch").isNull()).isTrue();
    }

    @Test
    void anAgentIsToldTheGoalTheBestAndWhatWasTried() {
        JsonNode task = improve("Make it small", "--minimize --rounds 2 --min-gain 1% --agent parrot")
                .ok()
                .json();

        assertThat(repository.read(task.at("/attempts/0"), "prompt"))
                .contains("Make it small", "round 2 of 2", "lower is better", "is 99.", "99, kept: One less");
    }

    @Test
    void aUsageLimitHoldsTheRoundUp() {
        String id = improve("Go", "--minimize --rounds 1 --agent limited --detach")
                .ok()
                .json()
                .path("id")
                .asText();
        Waiting.eventually()
                .until(() -> user.task(id).at("/attempts/1/state").asText().equals("waiting"));

        user.api("POST", "/queue/resume", "");

        assertThat(steps(user.awaitEnd(id))).containsExactly("50");
    }

    @Test
    void cancellingKeepsTheStepsSoFar() {
        String id = improve("[ $COPPICE_ROUND = 2 ] && " + ScriptPause.HOLD + "; echo 70 >score", "--minimize --detach")
                .ok()
                .json()
                .path("id")
                .asText();
        new ScriptPause(user).await(1);

        JsonNode task = user.coppice("cancel", id, "--json").ok().json();

        assertThat(Json.ofAttempts(task, "state")).containsExactly("cancelled", "done", "cancelled");
        assertThat(steps(task)).containsExactly("70");
        assertThat(new ScriptPause(user).held()).isEmpty();
    }

    @Test
    void anExperimentStaysUntilItIsJudgedAndFailsAloneIfItsCommitIsGone() {
        String script = "if [[ $(git branch --show-current) == *.3-* ]]; then " + ScriptPause.HOLD
                + "; echo 71 >score; else echo 13 >score; fi";
        String id = improve(script, "--minimize --rounds 1 -n 2 --detach")
                .ok()
                .json()
                .path("id")
                .asText();
        Waiting.eventually()
                .until(() -> user.task(id).at("/attempts/1/state").asText().equals("done"));

        assertThat(user.coppice("discard", id + ".2").exits(2).err()).contains("still to be judged");
        repository.git("branch", "-D", user.task(id).at("/attempts/1/branch").asText());
        repository.git("gc", "-q", "--prune=now");
        new ScriptPause(user).release(1);

        assertThat(verdicts(user.awaitEnd(id))).containsExactly("failed", "kept");
    }

    @Test
    void theTotalTimeEndsARoundThatHasTheOnlyPlace() {
        try (Installation narrow = new Installation().configure("parallel: 1")) {
            narrow.repository();
            Result result = narrow.coppice(
                    "improve",
                    "sleep 600",
                    "--agent",
                    "shell",
                    "--metric",
                    "echo 1",
                    "--minimize",
                    "--total",
                    "4s",
                    "--json");

            assertThat(result.exits(1).json().at("/attempts/0/reason").asText()).contains("total time");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"echo it went wrong; exit 1", "echo it went wrong"})
    void aMetricThatGivesNoValueOnTheBaseStopsAtOnce(String metric) {
        Result result = user.coppice("improve", "true", "--agent", "shell", "--metric", metric, "--minimize")
                .exits(1);

        assertThat(result.out()).contains("on the base, the metric", "it went wrong", "0 of 20");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--rounds 2",
                "--minimize --maximize",
                "--minimize --rounds 0",
                "--minimize --min-gain lots",
                "--minimize --plan",
                "--minimize --protect ../x"
            })
    void badOptionsAreRefused(String options) {
        assertThat(improve("true", options).refusal(2)).contains("; ");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aScheduleCanStartALoop() {
        JsonNode schedule = Waiting.eventually()
                .until(
                        () -> Json.parse(user.api("GET", "/schedules", "")).get(0),
                        one -> one.path("lastTask").isTextual());

        JsonNode task = user.awaitEnd(schedule.path("lastTask").asText());
        assertThat(verdicts(task)).as(task.toString()).containsExactly("kept");
        assertThat(steps(task)).containsExactly("1");
    }

    @Test
    void thePageStartsALoopAndPlotsTheDemos() {
        JsonNode demo = user.coppice("demo", "--improve", "--json").ok().json();
        assertThat(verdicts(demo)).containsExactly("kept", "rolled_back", "rejected", "kept", "failed", "kept");

        try (Chromium chromium = new Chromium();
                Tab tab = new Tab(chromium, user)) {
            tab.open("/tasks/" + demo.path("id").asText());
            Chromium.audit(tab.page(), "loop");
            tab.page().locator(".chart [data-round='6'] circle").click();
            PlaywrightAssertions.assertThat(tab.page().locator("main")).containsText("d * d <= n");

            tab.open("/tasks/new");
            tab.fillForm("echo 42 >score");
            tab.page().getByText("Improve a metric").click();
            tab.page().locator("#metric").fill("cat score");
            tab.page().locator("#rounds").fill("1");
            Chromium.audit(tab.page(), "loop-form");
            tab.button("Add task").click();
            PlaywrightAssertions.assertThat(tab.page().locator("#best")).containsText("42, from 100");
            tab.page().locator("#compare").click();
            PlaywrightAssertions.assertThat(tab.page().locator(".contender")).hasCount(1);
        }
    }
}
