package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Three workers, a real Temporal, and what can go wrong between them. */
@Order(1)
class FleetTest {
    private static final String AGENTS = """
            agents:
              limited: {command: [sh, -c, '[ -e ~/again ] && touch made || { touch ~/again; echo used up; }'], limitPattern: used up}
            """;

    /** Long enough for a worker to restart on a busy machine. */
    private static final String PATIENT = "lostAfter: 40s";

    private static FleetFixture fleet;
    private static Installation user;
    private static Repository repository;
    private static List<WorkerMachine> workers;
    private static WorkerMachine first;

    @BeforeAll
    static void start() throws IOException {
        fleet = new FleetFixture().configure(PATIENT, AGENTS);
        user = fleet.user;
        repository = user.repository();
        repository.commit(".gitignore", "ignored\n");
        workers = List.of(fleet.machine("a", 2), fleet.machine("b", 2), fleet.machine("c", 2));
        workers.forEach(worker -> worker.user.configure(AGENTS));
        workers.forEach(WorkerMachine::start);
        workers.forEach(WorkerMachine::awaitReady);
        first = workers.get(0);
    }

    @AfterAll
    static void stop() throws IOException {
        fleet.close();
    }

    private static JsonNode attempt(String id) {
        return user.task(id).at("/attempts/0");
    }

    private static JsonNode ended(String id) {
        return user.awaitEnd(id).at("/attempts/0");
    }

    @Test
    void sixtyTasksRunExactlyOnceThroughKillsAndACutLink() throws IOException {
        try (WebhookReceiver runs = new WebhookReceiver()) {
            // Each run reports under a name of its own, and may repeat itself while its worker's proxy is down.
            String script =
                    "run=$COPPICE_ATTEMPT/$(cat /proc/sys/kernel/random/uuid); until curl -sf -o /dev/null -d \"\\\"$run\\\"\" "
                            + runs.url()
                            + "; do sleep 0.2; done; echo began; sleep 0.5; echo $COPPICE_ATTEMPT >mine; echo ended";
            String allow = runs.url().replaceAll("http://|/hook", "");
            int before = repository.resultBranches().size();
            user.api("POST", "/queue/pause", "");
            List<String> ids = new ArrayList<>();
            for (int number = 0; number < 60; number++) {
                ids.add(repository.submit(script, "on", "pool", "allow", List.of(allow)));
            }
            IntConsumer after = count ->
                    Waiting.eventually().until(() -> repository.resultBranches().size() >= count);
            user.api("POST", "/queue/resume", "");

            after.accept(before + 3);
            // The SDK's server never hands a dead process's workflows to the next.
            if (Temporal.serves("killing the orchestrator")) {
                user.killServer();
                user.server();
            }
            after.accept(before + 10);
            first.kill();
            first.start();
            workers.get(1).toOrchestrator.cut();
            after.accept(before + 18);
            workers.get(1).toOrchestrator.mend();
            if (Temporal.serves("restarting Temporal under load")) {
                fleet.temporal.kill();
                fleet.temporal.start();
            }

            for (String id : ids) {
                JsonNode attempt = ended(id);
                assertThat(attempt.path("state").asText())
                        .as(attempt.toString())
                        .isEqualTo("done");
                assertThat(repository.read(attempt, "mine")).isEqualTo(id + ".1");
                assertThat(user.log(id)).containsOnlyOnce("began\nended");
            }
            assertThat(runs.accepted().stream()
                            .distinct()
                            .map(run -> run.asText().replaceFirst("\\..*", "")))
                    .containsExactlyInAnyOrderElementsOf(ids);
            assertThat(ids.stream().map(id -> attempt(id).path("worker").asText()))
                    .contains("a", "b", "c");
            repository.git("fsck", "--strict");
        }
        first.awaitReady();
    }

    @Test
    void aRestartOfTemporalLosesNothingAndItNeverSawAPrompt() throws IOException {
        Temporal.requireReal("restarting Temporal, and reading what it stores");
        String running =
                repository.submit("echo marker-of-the-prompt | tr a-z A-Z | tee one; " + ScriptPause.HOLD, "on", "a");
        first.pause().await(1);

        fleet.temporal.kill();
        String queued = repository.submit("touch two", "on", "pool");
        Waiting.eventually().until(() -> attempt(queued).path("reason").asText().contains("does not answer"));
        fleet.temporal.start();

        assertThat(ended(queued).path("state").asText()).isEqualTo("done");
        first.pause().release(1);
        assertThat(ended(running).path("state").asText()).isEqualTo("done");
        assertThat(fleet.temporal.contents()).contains("CoppiceJob").doesNotContainIgnoringCase("marker-of-the-prompt");
    }

    @Test
    void aLostWorkersAttemptsEndAsInterruptedAndALateResultOverwritesNothing() {
        restartWith("lostAfter: 10s");
        try {
            loseAndFind(workers.get(2));
        } finally {
            restartWith(PATIENT);
        }
    }

    private static void restartWith(String settings) {
        fleet.configure(settings, AGENTS);
        user.coppice("stop").ok();
        Waiting.eventually()
                .until(() -> Json.parse(user.api("GET", "/workers", ""))
                        .path("problem")
                        .isNull());
    }

    private static void loseAndFind(WorkerMachine lost) {
        user.api("POST", "/queue/pause", "");
        String script = "echo old >file; " + ScriptPause.HOLD;
        List<String> ids = List.of(repository.submit(script, "on", "c"), repository.submit(script, "on", "c"));
        assertThat(attempt(ids.get(0)).path("reason").asText()).contains("paused");
        user.api("POST", "/queue/resume", "");
        lost.pause().await(2);

        lost.kill();
        ids.forEach(id -> assertThat(ended(id).path("state").asText()).isEqualTo("interrupted"));
        assertThat(fleet.stateOf(lost)).isEqualTo("lost");
        user.api("POST", "/tasks/" + ids.get(0) + "/reply", Json.object("text", "echo new >file"));
        assertThat(user.coppice("doctor").out()).contains("no worker with the label c is ready");
        lost.pause().release(2);
        lost.start().awaitReady();

        assertThat(repository.read(ended(ids.get(0)), "file")).isEqualTo("new");
        JsonNode late = Waiting.eventually()
                .until(
                        () -> attempt(ids.get(1)),
                        attempt -> attempt.path("branch").isTextual());
        assertThat(late.path("state").asText()).isEqualTo("interrupted");
        assertThat(repository.read(late, "file")).isEqualTo("old");
        assertThat(repository.git(
                        "rev-list",
                        "--count",
                        "main.." + attempt(ids.get(0)).path("branch").asText()))
                .isEqualTo("1");
        String overtaken = Waiting.eventually()
                .until(() -> attempt(ids.get(0)).path("warnings").toString(), text -> text.contains("aside/"));
        assertThat(repository.git("show", overtaken.replaceFirst(".*(refs/coppice/aside/\\w+).*", "$1:file")))
                .isEqualTo("old");
    }

    @Test
    void aWorkerThatIsCutOffKeepsTheBudgetAndDeliversLater() {
        first.user.configure(AGENTS + "grace: 10s");
        String id = repository.submit(
                "echo before; echo kept >file; trap 'echo after; exit' TERM; " + ScriptPause.HOLD,
                "on",
                "a",
                "budget",
                "10s");
        user.awaitLog(id, "before");

        first.toOrchestrator.cut();
        first.toTemporal.cut();
        first.pause().await(0);
        first.toOrchestrator.mend();
        first.toTemporal.mend();

        JsonNode attempt = ended(id);
        assertThat(attempt.path("state").asText()).isEqualTo("timed_out");
        assertThat(repository.read(attempt, "file")).isEqualTo("kept");
        assertThat(user.log(id)).containsOnlyOnce("before").contains("after");
    }

    @Test
    void aResultThatTheWorkerCannotPackFailsTheAttemptAndStaysInItsMirror() {
        String id = repository.submit("echo kept >file; " + ScriptPause.HOLD, "on", "a");
        first.pause().await(1);
        String data = "cd $COPPICE_HOME/worker/attempts/*; ";
        first.user.repository().sh(data + "cd store/jobs/" + id + ".1-*; mkdir -p out.pack.revisions/in-the-way");
        first.pause().release(1);

        assertThat(ended(id).path("reason").asText()).contains("on the worker a");
        assertThat(first.user.repository().sh(data + "ls attempts/mirrors/*/refs/coppice/results"))
                .contains(id + ".1-1-");
    }

    @Test
    void cancelEndsWhatRunsAndWhatNoWorkerCanTake() {
        String running = repository.submit("echo kept >file; " + ScriptPause.HOLD, "on", "a");
        String unplaced = repository.submit("true", "on", "gpu");
        first.pause().await(1);
        assertThat(attempt(unplaced).path("state").asText()).isEqualTo("queued");
        try (Chromium chromium = new Chromium();
                Tab tab = new Tab(chromium, user)) {
            PlaywrightAssertions.assertThat(tab.page().locator(".queue")).containsText("no worker with the label gpu");
            PlaywrightAssertions.assertThat(tab.page().locator("#workers")).containsText("1 of 2 busy");
            Chromium.audit(tab.page(), "workers");
        }

        List.of(running, unplaced).forEach(id -> user.api("POST", "/tasks/" + id + "/cancel", ""));

        assertThat(repository.read(ended(running), "file")).isEqualTo("kept");
        assertThat(Stream.of(running, unplaced)
                        .map(id -> ended(id).path("state").asText()))
                .containsOnly("cancelled");
        assertThat(first.pause().held()).isEmpty();
    }

    @Test
    void aReplyGoesToTheSameWorkerOrAfreshToAnotherOnceThatHasDrained() {
        String id =
                repository.done("touch ignored one", "on", "pool").path("id").asText();
        WorkerMachine same = workers.stream()
                .filter(worker -> worker.name.equals(attempt(id).path("worker").asText()))
                .findFirst()
                .orElseThrow();
        user.api("POST", "/queue/pause", "");
        user.api("POST", "/tasks/" + id + "/reply", Json.object("text", "this turn never runs"));
        user.api("POST", "/tasks/" + id + "/cancel", "");
        user.api("POST", "/queue/resume", "");
        user.api(
                "POST",
                "/tasks/" + id + "/reply",
                Json.object("text", "test -e ignored && touch two; " + ScriptPause.HOLD));
        same.pause().await(1);

        same.terminate();
        Waiting.eventually().until(() -> fleet.stateOf(same).equals("draining"));
        same.pause().release(1);
        assertThat(same.process().finish().ok().err()).doesNotContain("shutdownNow");
        assertThat(repository.changed(ended(id))).containsExactly("one", "two");

        user.api("POST", "/tasks/" + id + "/reply", Json.object("text", "test ! -e ignored && touch three"));
        assertThat(repository.changed(ended(id))).containsExactly("one", "three", "two");
        assertThat(attempt(id).path("worker").asText()).isNotEqualTo(same.name);
        same.start().awaitReady();
    }

    @Test
    void aUsageLimitWaitsAndGoesOn() {
        String id = repository.submit("Go", "on", "pool", "agents", List.of("limited"));
        Waiting.eventually().until(() -> attempt(id).path("state").asText().equals("waiting"));

        user.api("POST", "/queue/resume", "");

        assertThat(repository.changed(ended(id))).containsExactly("made");
    }

    @Test
    void aLoopIsMeasuredAndItsMergeCheckedOnWorkers() {
        Repository scored = user.emptyRepository("scored");
        scored.commit("score", "100\n");
        String onWorker = "test $HOME != " + user.home();
        String stuck = user.coppice(
                        "improve",
                        "true",
                        "--detach",
                        "--agent",
                        "shell",
                        "--on",
                        "none",
                        "--metric",
                        "echo 1",
                        "--minimize")
                .ok()
                .out()
                .strip();
        JsonNode task = user.coppice(
                        "improve",
                        "echo $((COPPICE_ROUND * 10)) >score",
                        "--json",
                        "--agent",
                        "shell",
                        "--on",
                        "pool",
                        "--repo",
                        scored.path().toString(),
                        "--metric",
                        onWorker + " && cat score",
                        "--check",
                        onWorker,
                        "--minimize",
                        "--rounds",
                        "2")
                .ok()
                .json();
        assertThat(task.at("/best/value").asInt()).isEqualTo(10);
        user.api("POST", "/tasks/" + stuck + "/cancel", "");
        String experiment = task.path("id").asText() + ".2";
        String find = "find $COPPICE_HOME/worker -maxdepth 4 -name " + experiment;
        // A worker removes the folder only after it has delivered the result.
        for (WorkerMachine worker : workers) {
            Repository there = worker.user.repository();
            Waiting.eventually().untilAsserted(() -> assertThat(there.sh(find)).isEmpty());
        }

        scored.commit("other", "moved on\n");
        user.api("GET", "/tasks/" + task.path("id").asText() + "/comparison", "");
        user.coppice("accept", task.path("id").asText()).ok();

        assertThat(scored.git("show", "main:score")).isEqualTo("10");
    }

    @Test
    void aWorkerFetchesOnlyWhatItLacksWithSubmodulesTagsAndLargeFiles() {
        Repository rich = user.emptyRepository("rich");
        rich.sh("""
                git lfs install --local; git lfs track '*.bin'; echo contents >old.bin; head -c 2000000 /dev/urandom >weight
                git -c protocol.file.allow=always submodule -q add ../project lib; git add -A; git commit -qm first; git tag -am one v1""");
        JsonNode attempt = rich.done(
                "cat old.bin lib/README.md >seen; git describe >>seen; echo x >weight; git stash -q; echo fresh >new.bin",
                "on",
                "a");
        assertThat(rich.read(attempt, "seen")).isEqualTo("contents\nA project.\nv1");
        assertThat(rich.git("cat-file", "--filters", attempt.path("branch").asText() + ":new.bin"))
                .isEqualTo("fresh");
        assertThat(rich.git("for-each-ref", "refs/coppice/aside")).hasLineCount(1);

        rich.commit("later", "small\n");
        rich.sh(
                "git tag -d v1; git tag v1/final; git config core.attributesFile ~/crlf; echo 'later eol=crlf' >~/crlf");
        long before = first.toOrchestrator.returnedBytes();
        assertThat(rich.read(rich.done("(git tag; wc -c <later) >seen", "on", "a"), "seen"))
                .isEqualTo("v1/final\n7");
        assertThat(first.toOrchestrator.returnedBytes() - before).isLessThan(100_000);
    }

    @Test
    void shallowPartialAndSparseClonesOfSha256RunOnAWorker() {
        repository.sh("""
                cd; git init -q --object-format=sha256 origin; cd origin; git config uploadpack.allowFilter true; mkdir a b
                for n in 1 2; do echo $n | tee a/f >b/f; git add -A; git commit -qm $n; done
                git clone -q --depth 1 file://$PWD ../shallow
                git clone -q --filter=tree:0 --sparse file://$PWD ../partial; git -C ../partial sparse-checkout set a""");
        Map<String, String> ids = new TreeMap<>();
        for (String name : List.of("shallow", "partial")) {
            String script = "echo $(ls; git rev-list --count HEAD); echo 3 >a/f";
            ids.put(
                    name,
                    repository.submit(
                            script,
                            "on",
                            "pool",
                            "repo",
                            user.home().resolve(name).toString()));
        }
        assertThat(ids.values().stream().map(FleetTest::ended))
                .extracting(attempt -> attempt.path("state").asText() + ": "
                        + attempt.path("finalMessage").asText())
                .containsExactly("done: a 2", "done: a b 1");
    }

    @Test
    void theRealClaudeCodeGetsTheWorkersOwnKey() {
        try (ScriptedModel model = new ScriptedModel("echo edited >by-claude")) {
            first.user.installClaude().write(first.user.home().resolve("key"), "the-workers-own-key");
            first.user.configure(AGENTS + "  claude: {upstream: '" + model.origin() + "', key: {file: ~/key}}");

            JsonNode attempt = ended(repository.submit("Edit", "on", "a", "agents", List.of("claude")));

            assertThat(repository.read(attempt, "by-claude")).isEqualTo("edited");
            assertThat(model.requests().stream().flatMap(request -> request.credentials().stream()))
                    .containsOnly("the-workers-own-key");
            assertThat(ended(repository.submit("Edit", "on", "b", "agents", List.of("claude")))
                            .path("reason")
                            .asText())
                    .contains("on the worker b", "ANTHROPIC_API_KEY");
        }
    }
}
