package dev.coppice.orchestrator.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ScheduleJson;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.notify.NoticeEventHandler;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.worker.git.HostGit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each {@link #at} is a new server, so all that is remembered is in the database. */
class ScheduleServiceTest {
    @TempDir
    Path home;

    private Path repo;
    private Database database;
    private TaskQueries tasks;
    private TaskControls controls;
    private UserEnvironment user;
    private Runnable beforeQueueing = () -> {};

    @BeforeEach
    void open() throws IOException {
        repo = Files.createDirectory(home.resolve("project"));
        git().run("init", "-q");
        commit();
        database = Database.open(home.resolve("coppice.db"));
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void firesOnceForASlotHoweverOftenItLooksOrTheClockIsSetBack() {
        addNightly();

        lookAt("2027-01-02T00:59:59Z");
        assertThat(queued()).isEmpty();
        lookAt("2027-01-02T01:00:00Z");
        controls.cancel("1");
        lookAt("2027-01-02T01:00:00Z", "2027-01-02T09:00:00Z", "2026-12-30T01:00:00Z", "2027-01-02T01:00:01Z");

        assertThat(queued()).hasSize(1);
        assertThat(at("2026-12-30T01:00:00Z").list().get(0).next()).startsWith(Instant.parse("2027-01-03T01:00:00Z"));
    }

    @Test
    void catchesUpOnceFromTheBaseOfThatMoment() throws IOException {
        addNightly();
        String later = commit();

        lookAt("2027-01-09T12:00:00Z");
        controls.cancel("1");
        lookAt("2027-01-09T12:00:01Z");

        assertThat(queued()).extracting(TaskJson::base).containsExactly(later);
        assertThat(shown().firings())
                .containsExactly(
                        new ScheduleJson.Firing(Instant.parse("2027-01-09T01:00:00Z"), "queued", "1", null, null));
    }

    @Test
    void skipsASlotThatMeetsTheLastTask() {
        addNightly();

        lookAt("2027-01-02T01:00:00Z", "2027-01-03T01:00:00Z");
        assertThat(shown().lastError()).isEqualTo("task 1 had not ended");
        assertThat(shown().lastTask()).isEqualTo("1");
        controls.cancel("1");
        lookAt("2027-01-03T05:00:00Z", "2027-01-04T01:00:00Z");

        assertThat(shown().firings())
                .extracting(ScheduleJson.Firing::outcome)
                .containsExactly("queued", "skipped", "queued");
        assertThat(shown().lastError()).isNull();
    }

    @Test
    void aRefusedFiringNamesTheFlagForTheCommandLineAndTheFieldForThePages() throws IOException {
        addNightly();
        Files.move(repo.resolve(".git"), home.resolve("away"));

        lookAt("2027-01-02T01:00:00Z");

        assertThat(shown().lastError()).endsWith("--repo");
        assertThat(shown().lastErrorForPages()).endsWith("name one in “Repository”");
    }

    @Test
    void aRefusedFiringIsNotifiedOnceAndTheNextOneIsTried() throws IOException {
        addNightly();
        Path away = Files.move(repo, home.resolve("away"));

        lookAt("2027-01-02T01:00:00Z", "2027-01-02T01:01:00Z");

        assertThat(shown().lastError()).contains(repo.toString());
        List<String> notices =
                database.withHandle(handle -> handle.createQuery("SELECT event || ' ' || text FROM outbox")
                        .mapTo(String.class)
                        .list());
        assertThat(notices).singleElement().asString().startsWith("schedule_failed Schedule 1 (true) queued nothing");
        Files.move(away, repo);
        lookAt("2027-01-03T01:00:00Z");
        assertThat(queued()).hasSize(1);
    }

    @Test
    void aRefusalIsListedUntilAnEditWhichFiresNothingForThePast() throws IOException {
        addNightly();
        Path away = Files.move(repo, home.resolve("away"));
        lookAt("2027-01-02T01:00:00Z");
        ScheduleService schedules = at("2027-01-02T12:00:00Z");
        assertThat(schedules.refused()).extracting(ScheduleJson::id).containsExactly("1");
        Files.move(away, repo);

        schedules.replace(
                "1",
                new ScheduleRequest("0 9 * * *", "UTC", schedules.request("1").task()));

        assertThat(schedules.refused()).isEmpty();
        lookAt("2027-01-02T12:00:01Z");
        assertThat(queued()).isEmpty();
        lookAt("2027-01-03T09:00:00Z");
        assertThat(queued()).hasSize(1);
    }

    @Test
    void oneThatIsSentAgainIsNotAddedTwice() {
        addNightly();
        ScheduleService schedules = at("2027-01-01T12:00:00Z");

        assertThat(schedules.addOnce(schedules.request("1")).id()).isEqualTo("1");
        assertThat(schedules.list()).hasSize(1);
    }

    @Test
    void ofTwoLooksThatRaceOneQueues() {
        addNightly();
        beforeQueueing = () -> {
            beforeQueueing = () -> {};
            lookAt("2027-01-02T01:00:00Z");
        };

        lookAt("2027-01-02T01:00:00Z");

        assertThat(queued()).hasSize(1);
    }

    @Test
    void oneThatIsRemovedAsItFiresQueuesNothing() {
        addNightly();
        beforeQueueing = () -> at("2027-01-02T01:00:00Z").remove("1");

        lookAt("2027-01-02T01:00:00Z");

        assertThat(queued()).isEmpty();
    }

    @Test
    void storesThePathAndHandsOverTheKey() {
        addNightly();

        assertThat(user.variables()).containsEntry("ANTHROPIC_API_KEY", "made-up-key");
        assertThat(Json.write(database.read(tables -> tables.schedules().all())))
                .doesNotContain("made-up-key");
        lookAt("2027-01-02T01:00:00Z");
        assertThat(tasks.task("1").options().userVariables()).containsEntry("PATH", "/opt/tools:/usr/bin:/bin");
    }

    @Test
    void refusesWhatCouldNeverFire() {
        assertThatThrownBy(() -> add("0 0 30 2 *", "UTC", "shell")).hasMessageContaining("never comes");
        assertThatThrownBy(() -> add("@daily", "Mars/Olympus", "shell")).hasMessageContaining("not a time zone");
        assertThatThrownBy(() -> add("@daily", "UTC", "nobody")).hasMessageContaining("no agent 'nobody'");
        assertThat(at("2027-01-01T12:00:00Z").any()).isFalse();
    }

    private void addNightly() {
        add("0 2 * * *", "europe/berlin", "shell");
    }

    private void add(String cron, String zone, String agent) {
        TaskRequest task = TaskRequest.of(Map.of(
                "prompt", "true",
                "repo", repo.toString(),
                "agents", List.of(agent),
                "environment", Map.of("PATH", "/opt/tools:/usr/bin:/bin", "ANTHROPIC_API_KEY", "made-up-key")));
        at("2027-01-01T12:00:00Z").add(new ScheduleRequest(cron, zone, task));
    }

    private void lookAt(String... times) {
        for (String time : times) {
            at(time).fireDue();
        }
    }

    private ScheduleService at(String time) {
        Clock clock = Clock.fixed(Instant.parse(time), ZoneOffset.UTC);
        ConfigLoader settings =
                new ConfigLoader(new CoppiceFolders(home, home.resolve("config"), home.resolve("data")));
        TaskUpdateFeed changes = new TaskUpdateFeed();
        TaskStore store = new TaskStore(database, changes, clock, List.of(new NoticeEventHandler()));
        user = new UserEnvironment(settings, Map.of("PATH", "/usr/bin:/bin"));
        TaskSecretStore secretStore = new TaskSecretStore(settings, user);
        tasks = new TaskQueries(store, pool -> Optional.empty());
        controls = new TaskControls(store, tasks, secretStore);
        Submissions submissions =
                new Submissions(store, tasks, settings, secretStore, new TaskRefs(store, user), () -> {
                    beforeQueueing.run();
                    return Optional.empty();
                });
        return new ScheduleService(database, submissions, changes, clock);
    }

    private ScheduleJson shown() {
        return at("2027-01-01T12:00:00Z").list().get(0);
    }

    private List<TaskJson> queued() {
        return tasks.list(new TaskFilter(null, null, 100, null));
    }

    private String commit() throws IOException {
        git().run(
                        "-c",
                        "user.name=Test",
                        "-c",
                        "user.email=test@example.test",
                        "commit",
                        "--allow-empty",
                        "-qm",
                        "More");
        return git().run("rev-parse", "HEAD");
    }

    private HostGit git() {
        return HostGit.in(repo, Map.of("HOME", home.toString()));
    }
}
