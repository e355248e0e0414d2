package dev.coppice.orchestrator.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.Hold;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.Turn;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows that the saved data folders of the end-to-end tests do not have. */
class MigrationTest {

    @TempDir
    Path folder;

    private Database openedFromVersion(int version, String rows) {
        Path file = folder.resolve("coppice.db");
        Jdbi.create("jdbc:sqlite:" + file).useHandle(handle -> {
            Database.MIGRATIONS.subList(0, version).stream()
                    .flatMap(name -> Arrays.stream(
                            BundledFiles.text(Database.class, name).split(";\n")))
                    .filter(sql -> !sql.isBlank())
                    .forEach(handle::execute);
            handle.execute("PRAGMA user_version = " + version);
            rows.lines().forEach(handle::execute);
        });
        return Database.open(file);
    }

    @Test
    void asideRefsAreFoundInTheWarnings() {
        try (Database database = openedFromVersion(9, """
                INSERT INTO tasks (id, title, repo, base, settled, priority, created_at, standing, options, warnings, prompt) \
                VALUES (1, '', '', '', 1, 0, 0, 'REVIEW', '{}', '[]', '')
                INSERT INTO attempts (task_id, number, agent, state, begun, cancel_requested, contender, status, instruction, findings) \
                VALUES (1, 1, '', 'done', 0, 0, '{}', '{"state": "DONE"}', '{"turn": 1}', '{"warnings": ["turn 2 changed nothing", \
                "the agent left a stash or another branch behind, which is kept as refs/coppice/aside/0123456789ab"]}')""")) {
            assertThat(database.<List<String>>read(tables -> tables.refs().aside(new AttemptId(1, 1))))
                    .containsExactly("refs/coppice/aside/0123456789ab");
        }
    }

    private static String task(String options, String loop) {
        return """
INSERT INTO tasks (id, title, repo, base, settled, priority, created_at, standing, options, warnings, prompt, loop) \
VALUES (1, '', '', 'base', 1, 0, 0, 'WAITING', '%s', '[]', 'Do it', %s)
""".formatted(options, loop);
    }

    private static String attempt(int number, String state, String status, String instruction, String findings) {
        return """
INSERT INTO attempts (task_id, number, agent, state, begun, cancel_requested, started_at, contender, status, instruction, findings) \
VALUES (1, %d, 'claude', '%s', 0, 0, 1767636000123, '{"agent": "claude"}', '%s', '%s', '%s')
""".formatted(number, state, status, instruction, findings);
    }

    @Test
    void aRepairThatRunsKeepsItsRepliesBudgetAndSandbox() {
        try (Database database = openedFromVersion(
                9,
                task("{}", "NULL")
                        + attempt(
                                1,
                                "running",
                                "{\"state\": \"RUNNING\", \"phase\": \"agent\", \"boot\": \"old\"}",
                                "{\"turn\": 6, \"kind\": \"REPAIR\", \"texts\": [\"a\", \"b\"], \"repairs\": 1, \"timeUsed\": 60, \"costBefore\": 2}",
                                "{\"spent\": {\"costUsd\": 3}, \"session\": \"s\", \"work\": {\"branch\": \"b\", \"commit\": \"c\", \"leakedSecrets\": []}}"))) {
            Attempt attempt = database.read(tables -> tables.attempts().get(new AttemptId(1, 1)));

            assertThat(attempt.turns())
                    .extracting(
                            Turn::number,
                            turn -> turn.instruction().kind(),
                            turn -> turn.instruction().text())
                    .containsExactly(
                            tuple(1, TurnKind.TASK, ""),
                            tuple(2, TurnKind.REPLY, "a"),
                            tuple(3, TurnKind.REPLY, "b"),
                            tuple(6, TurnKind.REPAIR, ""));
            assertThat(attempt.state()).isEqualTo(new AttemptState.Running(Phase.AGENT, null));
            assertThat(attempt.turn().launch().bootId()).isEqualTo("old");
            assertThat(attempt.startedAt()).isEqualTo("2026-01-05T18:00:00.123Z");
            assertThat(attempt.sinceUser())
                    .extracting(Turn::agentTime)
                    .containsExactly(Duration.ofMinutes(1), Duration.ZERO);
            assertThat(Attempt.findingsOf(attempt.beforeUser()).spent().costUsd())
                    .isEqualTo(2);
            assertThat(attempt.findings())
                    .extracting(
                            Findings::session,
                            findings -> findings.work().commit(),
                            findings -> findings.spent().costUsd())
                    .containsExactly("s", "c", 3.0);
        }
    }

    @Test
    void aLoopInTheMiddleOfARoundGetsItsOwnRow() {
        String first = "{\"turn\": 1, \"kind\": \"TASK\", \"timeUsed\": 0}";
        try (Database database = openedFromVersion(
                9,
                task(
                                "{\"goal\": {\"rounds\": 3, \"contenders\": [{\"agent\": \"claude\"}]}}",
                                "'{\"baseline\": 100, \"commit\": \"kept\", \"experiments\": {\"2\": {\"round\": 1, \"base\": \"base\"}}}'")
                        + attempt(
                                1,
                                "waiting",
                                "{\"state\": \"WAITING\", \"reason\": \"round 1 of 3\", \"missing\": []}",
                                first,
                                "{\"work\": {\"branch\": \"b\", \"commit\": \"kept\"}}")
                        + attempt(2, "queued", "{\"state\": \"QUEUED\"}", first, "{}"))) {
            Task task = database.read(tables -> tables.tasks().get(1));

            assertThat(task.loop().state())
                    .isEqualTo(new AttemptState.Waiting(new WaitCause.Round("round 1 of 3", null)));
            assertThat(task.attempts())
                    .extracting(attempt -> attempt.id().toString())
                    .containsExactly("1.1", "1.2");
            assertThat(task.loopCommit()).isEqualTo("kept");
            assertThat(task.awaitsVerdict(task.attempts().get(1))).isTrue();
            assertThat(database.<List<Attempt>>read(tables -> tables.attempts().of(1)))
                    .hasSize(1);
        }
    }

    @Test
    void aScheduleFromTheFormStillTakesItsTemplatesLists() {
        try (Database database = openedFromVersion(9, """
                INSERT INTO schedules (cron, zone, title, handled_until, request) \
                VALUES ('@daily', 'UTC', '', 0, '{"agents":[],"allow":["example.test"],"scripts":[]}')""")) {
            String request = database.withHandle(handle -> handle.select("SELECT request FROM schedules")
                    .mapTo(String.class)
                    .one());
            assertThat(request).isEqualTo("{\"allow\":[\"example.test\"]}");
        }
    }

    @Test
    void aUsageLimitAndAnUnsentDigestCarryOver() {
        try (Database database = openedFromVersion(9, """
    INSERT INTO tasks (id, title, repo, base, settled, priority, created_at, standing, options, warnings, prompt) VALUES (12, '', '', '', 1, 0, 0, 'REVIEW', '{}', '[]', '')
    INSERT INTO holds VALUES ('claude', 1893456000500, 2, 'spent')
    INSERT INTO marks VALUES ('paused', 'by the user'), ('digest', '{"outcomes": {"done": 1}, "lines": ["12 done: Fix"]}')""")) {
            List<Hold> holds = database.read(tables -> tables.holds().all());
            List<Long> ended = database.write(tables -> tables.digest().take());

            Instant until = Instant.parse("2030-01-01T00:00:00.500Z");
            assertThat(holds)
                    .containsExactly(new Hold(
                            WaitKind.USAGE_LIMIT,
                            Hold.Scope.ofAgent(ChosenAgentAndModel.of("claude", null, null)),
                            until,
                            until,
                            2,
                            "spent",
                            true));
            assertThat(ended).containsExactly(12L);
        }
    }

    @Test
    void everyOptionKeepsItsValue() {
        String stored = """
                {"budget": "PT1H30M", "stall": 0.25, "maxCostUsd": 2.5, "setup": "npm ci", "check": "npm test", "repair": 3, \
                "plan": true, "pullRequest": true, "land": true, "profile": "strict", "network": "none", "allow": ["a.test"], \
                "include": [".env"], "userVariables": {"PATH": "/bin"}, "on": "vm", "evidenceRuns": 9}""";
        try (Database database = openedFromVersion(9, task(stored, "NULL"))) {
            TaskOptions options = database.read(tables -> tables.tasks().get(1)).options();

            assertThat(options.request()).isEqualTo(Json.read("""
                    {"budget": "5400s", "stall": "0s250ms", "maxCost": 2.5, "setup": "npm ci", "check": "npm test", "repair": 3,
                    "plan": true, "pr": true, "land": true, "profile": "strict", "network": "none", "allow": ["a.test"],
                    "on": "vm", "evidenceRuns": 9}""", TaskRequest.class));
            assertThat(options)
                    .extracting(
                            TaskOptions::stall, TaskOptions::project, TaskOptions::include, TaskOptions::userVariables)
                    .containsExactly(
                            Duration.ofMillis(250),
                            WorkingFoldersAndServices.NONE,
                            List.of(".env"),
                            Map.of("PATH", "/bin"));
        }
    }

    @Test
    void olderTasksAreFoundByTheirWords() {
        try (Database database = openedFromVersion(9, task("{}", "NULL"))) {
            List<Long> found = database.withHandle(handle -> handle.select("SELECT rowid FROM task_search('it do')")
                    .mapTo(Long.class)
                    .list());
            assertThat(found).containsExactly(1L);
        }
    }
}
