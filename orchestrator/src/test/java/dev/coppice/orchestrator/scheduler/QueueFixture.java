package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.landing.EndedTaskPublishingEnqueuer;
import dev.coppice.orchestrator.landing.RepairedResultRequeuer;
import dev.coppice.orchestrator.landing.StaleReviewClearer;
import dev.coppice.orchestrator.loop.LoopEventHandler;
import dev.coppice.orchestrator.loop.LoopWorkQueue;
import dev.coppice.orchestrator.notify.NoticeEventHandler;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.submit.DependentTaskHandler;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.machine.FreeMemory;
import dev.coppice.worker.spec.CacheUsage;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.Tokens;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The queue on real SQLite with no server, a clock that the test moves, and results that it makes up. */
public abstract class QueueFixture {
    protected static final Duration HOUR = Duration.ofHours(1);

    @TempDir
    protected Path folder;

    protected Instant now = Instant.parse("2026-01-05T18:00:00Z");
    protected long freeBytes = Long.MAX_VALUE;
    protected long freeMemory = Long.MAX_VALUE;
    protected Optional<String> sandboxProblem = Optional.empty();
    protected Database database;
    protected TaskStore store;
    protected ConfigLoader settings;
    protected Admission admission;
    protected TurnWorkQueue turns;
    protected TurnRecorder recorder;
    protected Scheduler scheduler;
    protected TaskControls controls;
    protected QueueControls queue;
    protected TaskQueries tasks;

    @BeforeEach
    void open() {
        database = Database.open(folder.resolve("coppice.db"));
        store = new TaskStore(
                database,
                new TaskUpdateFeed(),
                ((InstantSource) () -> now).withZone(ZoneOffset.UTC),
                List.of(
                        new HoldEnforcer(),
                        new LoopEventHandler(),
                        new StaleReviewClearer(),
                        new RepairedResultRequeuer(),
                        new EndedTaskPublishingEnqueuer(),
                        new DependentTaskHandler(),
                        new NoticeEventHandler()));
        settings = new ConfigLoader(new CoppiceFolders(folder, folder, folder));
        DailySpending spending = new DailySpending();
        admission = new Admission(spending, () -> freeBytes, () -> new FreeMemory(freeMemory, 8L << 30));
        turns = new TurnWorkQueue(settings, "boot");
        recorder = new TurnRecorder(store, spending, settings);
        scheduler = new Scheduler(store, admission, List.of(turns, new LoopWorkQueue(admission)));
        tasks = new TaskQueries(store, admission::reason, spending::runningCost);
        controls =
                new TaskControls(store, tasks, new TaskSecretStore(settings, new UserEnvironment(settings, Map.of())));
        queue = new QueueControls(
                store,
                scheduler,
                admission,
                settings,
                new TaskSecretStore(settings, new UserEnvironment(settings, Map.of())),
                () -> new CacheUsage(0, 0));
    }

    @AfterEach
    void close() {
        database.close();
    }

    protected void add(String agent, int priority, int repair) {
        add(agent, priority, Map.of("repair", repair));
    }

    /** {@code options} replace those of the stored JSON. */
    protected void add(String agent, int priority, Map<String, ?> options) {
        add(agent, priority, options, new TaskBase(folder, "base", null, null, true, false));
    }

    protected void follow(long task) {
        add(
                "shell",
                0,
                Map.of(),
                new TaskBase(folder, "base", null, TaskQueries.reference(Long.toString(task)), false, false));
    }

    protected void add(String agent, int priority, Map<String, ?> overrides, TaskBase source) {
        Map<String, Object> fields =
                new HashMap<>(Map.of("budget", "1h", "check", "check", "profile", "default", "network", "none"));
        fields.putAll(overrides);
        Map<String, Object> request = new HashMap<>(fields);
        request.remove("issue");
        fields.put("request", TaskRequest.of(request));
        fields.put("project", WorkingFoldersAndServices.NONE);
        TaskOptions options = RecordFields.filled(TaskOptions.class, fields);
        ChosenAgentAndModel choice = ChosenAgentAndModel.of(agent, null, null);
        store.apply(transaction -> {
            long id = transaction
                    .tables()
                    .tasks()
                    .insert(new NewTask("title", "prompt", source, options, priority, List.of(choice), List.of()), now);
            if (options.goal() == null) {
                transaction.save(Attempt.queued(new AttemptId(id, 1), choice, options.plan()));
            }
            transaction.publish(new TaskEvent.Submitted(id));
        });
    }

    protected Config configure(String config) throws IOException {
        Files.writeString(folder.resolve("config.yaml"), config);
        return settings.fresh();
    }

    /** The attempts and loops that get a slot. */
    protected List<String> claimIds(String config) throws IOException {
        scheduler.refresh();
        List<Scheduler.Claim> claimed = scheduler.claim(configure(config), sandboxProblem);
        claimed.stream()
                .filter(claim -> claim.queue().equals(turns))
                .forEach(claim -> recorder.entered(claim.id(), Phase.AGENT, null));
        return claimed.stream().map(claim -> claim.id().toString()).toList();
    }

    protected List<Long> claim(String config) throws IOException {
        return claimIds(config).stream()
                .map(id -> TaskQueries.reference(id).task())
                .toList();
    }

    /** {@code cost} is that of all the attempt's turns so far. */
    protected static TurnResult result(Ending ending, String commit, Double cost, String message, CheckResult check) {
        Findings findings = new Findings(
                commit == null ? null : new SavedWork("branch", commit, 1, 1, 0, List.of(), List.of(), List.of()),
                cost == null ? ModelUsage.NOTHING : new ModelUsage(new Tokens((long) (cost * 100), 1), cost, false),
                null,
                message,
                null,
                check,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
        return new TurnResult(
                Verdict.of(ending, ending == Ending.DONE ? null : "why"),
                Phase.AGENT,
                Duration.ofMinutes(10),
                null,
                findings);
    }

    protected void finish(long task, Ending ending, Instant resumeAt, Double cost) {
        TurnResult result = result(ending, "commit", cost, null, null);
        recorder.finish(new AttemptId(task, 1), result.with(new Verdict(ending, "why", resumeAt)));
    }

    protected AttemptJson shown(String id) {
        return tasks.get(id).named(id).get(0);
    }

    protected List<String> events() {
        return database.withHandle(handle -> handle.createQuery("SELECT event FROM outbox ORDER BY seq")
                .mapTo(String.class)
                .list());
    }

    protected List<String> texts(String event) {
        return database.withHandle(
                handle -> handle.select("SELECT text FROM outbox WHERE event = ? ORDER BY seq", event)
                        .mapTo(String.class)
                        .list());
    }
}
