package dev.coppice.e2e.recovery;

import static dev.coppice.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.MountedServer;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.WebhookReceiver;
import dev.coppice.e2e.recovery.SoakTask.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A night in small: scripts and real agents under kills, outages, limits and a full disk. bin/soak runs the long form. */
@Order(1)
class SoakTest {
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final int TASKS = Integer.getInteger("soak.tasks", 16);
    private static final int KILLS = Integer.getInteger("soak.kills", 3);
    private static final int REAL = Math.max(4, TASKS / 20);
    private static final int QUEUED_AHEAD = 30;

    @AutoClose
    final WebhookReceiver hook = new WebhookReceiver();

    @AutoClose
    final ScriptedAgents agents = new ScriptedAgents(Account.current()).exportKeys();

    private final Installation user = agents.user();
    private final Random random = new Random(SEED);
    private final SoakFaults faults = new SoakFaults(agents, random);
    private final Map<String, SoakTask> accepted = new LinkedHashMap<>();
    private final List<String> toCancel = new ArrayList<>();
    private int realSubmitted;

    @Test
    void noTaskIsLostRunTwiceOrFailedByAFault() throws IOException {
        long began = System.nanoTime();
        System.out.printf("Soak: seed %d, %d tasks, %d kills%n", SEED, TASKS, KILLS);
        // Every worktree is kept, since each counts its own runs.
        agents.configure(
                "parallel: 6\nmaxDisk: 100GiB\nprices: {'*': {input: 1000000, output: 1000000}}\nnotify: [{webhook: '"
                        + hook.url() + "'}]",
                Json.object());
        agents.eachModel(model -> model.script(SoakTask.AGENT_COMMAND));
        MountedServer.startOnDemand(user, (1000 + 3 * TASKS) + "m");
        List<SoakTask> plan = new ArrayList<>(IntStream.range(0, TASKS)
                .mapToObj(number -> number < REAL
                        ? SoakTask.forAgent(ScriptedAgents.NAMES.get(number % 4))
                        : SoakTask.draw(number, random))
                .toList());
        Collections.shuffle(plan, random);

        // A kill comes a moment after a drawn number of endings, with work queued ahead. Close draws hit a recovery.
        int[] draws = random.ints(KILLS, 0, TASKS - 4).sorted().toArray();
        for (int kill = 0; kill < KILLS; kill++) {
            submit(plan.subList(accepted.size(), Math.min(TASKS, draws[kill] + QUEUED_AHEAD)));
            // With no ending between them, many kills would be a crash loop.
            awaitEndings(Math.max(draws[kill], kill % 3 == 0 ? Math.min(accepted.size(), notified() + 1) : 0));
            if (kill % 50 == 1) {
                faults.fillDisk(this::cancelWhatHolds);
            } else {
                faults.kill();
            }
        }
        submit(plan.subList(accepted.size(), TASKS));
        awaitEndings(TASKS);

        faults.checkCost(Json.items(Json.parse(user.api("GET", "/tasks", "")))
                .map(task -> task.at("/attempts/0"))
                .toList());
        assertThat(Json.items(Json.parse(user.api("GET", "/tasks", "")))
                        .map(task -> task.path("id").asText()))
                .containsExactlyInAnyOrderElementsOf(accepted.keySet());
        SoftAssertions softly = new SoftAssertions();
        List<String> branches = new ArrayList<>();
        for (String id : accepted.keySet()) {
            branches.addAll(checkTask(softly, user.task(id), accepted.get(id)));
        }
        softly.assertThat(user.repository().resultBranches()).containsExactlyInAnyOrderElementsOf(branches);
        softly.assertAll();
        checkNothingIsLeft();
        System.out.printf(
                "Soak: passed in %d s, with %d deliveries%n",
                Duration.ofNanos(System.nanoTime() - began).toSeconds(),
                hook.accepted().size());
    }

    private void submit(List<SoakTask> tasks) {
        for (SoakTask task : tasks) {
            if (!task.isScript() && realSubmitted++ % 3 != 2) {
                faults.outage(task.agent());
            }
            String id = Json.parse(user.api(
                            "POST", "/tasks", task.request(user.repository().path())))
                    .path("id")
                    .asText();
            assertThat(accepted.put(id, task)).isNull();
            if (task.kind() == Kind.CANCELLED) {
                IntStream.rangeClosed(1, task.attempts()).forEach(number -> toCancel.add(id + "." + number));
            }
        }
    }

    /** Patience is for each ending, not for all. */
    private void awaitEndings(long count) {
        for (long before = notified(); before < count; before = notified()) {
            long seen = before;
            eventually().until(() -> {
                cancelWhatHolds();
                return notified() > seen;
            });
        }
    }

    private long notified() {
        return endings().map(event -> event.at("/task/id")).distinct().count();
    }

    private Stream<JsonNode> endings() {
        return hook.accepted().stream().filter(event -> !event.has("text"));
    }

    private void cancelWhatHolds() {
        for (String attempt : List.copyOf(toCancel)) {
            if (user.log(attempt).lines().anyMatch(SoakTask.HOLDING::equals)) {
                user.api("POST", "/tasks/" + attempt + "/cancel", "");
                toCancel.remove(attempt);
            }
        }
    }

    /** Returns its branches. */
    private List<String> checkTask(SoftAssertions softly, JsonNode task, SoakTask planned) throws IOException {
        List<JsonNode> events = endings()
                .filter(event -> event.at("/task/id").equals(task.path("id")))
                .toList();
        softly.assertThat(events.stream().map(event -> event.path("id")).distinct())
                .as("ids for %s", task)
                .hasSize(1);
        softly.assertThat(events.stream().map(event -> event.path("event").asText()))
                .containsOnly(planned.kind().state);
        softly.assertThat(Json.ofAttempts(task, "state"))
                .as("%s", task)
                .isEqualTo(Collections.nCopies(planned.attempts(), planned.kind().state));
        List<String> branches = new ArrayList<>();
        for (JsonNode attempt : task.path("attempts")) {
            checkAttempt(softly, attempt, planned);
            if (attempt.hasNonNull("branch")) {
                branches.add(attempt.path("branch").asText());
            }
        }
        return branches;
    }

    private void checkAttempt(SoftAssertions softly, JsonNode attempt, SoakTask planned) throws IOException {
        String id = attempt.path("id").asText();
        Path counter = user.data().resolve("attempts/" + id + "/box/tmp/runs");
        List<String> runs = Files.exists(counter) ? Files.readAllLines(counter) : List.of();
        List<String> log = user.log(id).lines().toList();
        List<String> printed =
                log.stream().filter(line -> line.startsWith("line ")).toList();
        if (!planned.isScript()) {
            // A scripted model asks for the command again if a resumed agent has forgotten it.
            softly.assertThat(runs)
                    .as("runs of %s", attempt)
                    .hasSizeBetween(1, attempt.path("turn").asInt());
            softly.assertThat(Json.items(attempt.path("turns"))
                            .skip(1)
                            .map(turn -> turn.path("kind").asText()))
                    .allMatch("resume"::equals);
            softly.assertThat(user.repository().read(attempt, "work.txt")).isEqualTo("real");
            return;
        }
        // On a loaded machine a short budget can strike at any point of the script.
        boolean cut = planned.kind() == Kind.TIMING_OUT;
        softly.assertThat(log)
                .as("log of %s", id)
                .filteredOn(line -> !line.contains("setup"))
                .doesNotHaveDuplicates();
        // What another attempt's equal setup made is copied, with its count of runs and without its output.
        boolean copied =
                planned.setup() && !printed.isEmpty() && !printed.get(0).endsWith("setup");
        softly.assertThat(printed)
                .as("log of %s", id)
                .isEqualTo(planned.logLines().stream()
                        .skip(copied ? 3 : 0)
                        .limit(cut ? printed.size() : Long.MAX_VALUE)
                        .toList());
        if (cut && runs.isEmpty() && printed.isEmpty()) {
            return;
        }
        softly.assertThat(runs).as("runs of %s", id).isEqualTo(planned.steps());
        String work = attempt.hasNonNull("branch") ? user.repository().read(attempt, "work.txt") : null;
        softly.assertThat(work).as("%s", attempt).isEqualTo(planned.kind() == Kind.UNCHANGED ? null : planned.name());
    }

    private void checkNothingIsLeft() throws IOException {
        eventually()
                .untilAsserted(() -> assertThat(user.leftovers())
                        .allMatch(line -> line.matches("sleep infinity|.* serve --background")));
        assertThat(Processes.read(user.server().path("pid").asLong(), "mountinfo"))
                .isNotEmpty()
                .doesNotContain("/attempts/");
        assertThat(user.repository().git("fsck", "--strict", "--full")).isEmpty();
        assertThat(user.repository().git("status", "--porcelain")).isEmpty();
        try (Stream<Path> files = Files.walk(user.repository().path().resolve(".git"))) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .noneMatch(name -> name.matches("tmp_.*|.*\\.(keep|lock)"));
        }
    }
}
