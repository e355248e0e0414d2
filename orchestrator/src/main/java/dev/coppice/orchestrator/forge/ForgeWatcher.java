package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.ForgeSettings;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.ForgeConnector;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls each forge that config.yaml lists on a thread of its own, and knows what is wrong with them. */
public final class ForgeWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(ForgeWatcher.class);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);

    private final ConfigLoader settings;
    private final ForgeConnector forges;
    private final Supplier<ForgePoll> polls;
    private final TaskUpdateFeed changes;
    private final Set<ForgeSettings> watched = ConcurrentHashMap.newKeySet();
    private final Map<ForgeSettings, List<String>> problems = new ConcurrentHashMap<>();

    /** By project, which two entries may share, as while one replaces the other. */
    private final Map<String, Object> locks = new ConcurrentHashMap<>();

    private final CountDownLatch stopped = new CountDownLatch(1);

    /** {@code polls} gives each forge a poll of its own. */
    public ForgeWatcher(
            ConfigLoader settings, ForgeConnector forges, Supplier<ForgePoll> polls, TaskUpdateFeed changes) {
        this.settings = settings;
        this.forges = forges;
        this.polls = polls;
        this.changes = changes;
    }

    /** Begins with the entries that are new. Blocks to read the settings. */
    public void start() {
        for (ForgeSettings entry : settings.latest().forges()) {
            if (watched.add(entry)) {
                DaemonThreads.start("coppice-forge", () -> watch(entry));
            }
        }
    }

    public void stop() {
        stopped.countDown();
    }

    private void watch(ForgeSettings entry) {
        ForgePoll poll = polls.get();
        long pause = Math.max(entry.pause().toMillis(), SHORTEST_PAUSE.toMillis());
        try {
            for (long wait = 0;
                    !stopped.await(wait, MILLISECONDS)
                            && settings.latest().forges().contains(entry);
                    wait = pause) {
                List<String> found = poll(entry, poll);
                if (!found.equals(requireNonNullElse(problems.put(entry, found), List.of()))) {
                    found.forEach(problem -> LOG.warn("The forge of {}: {}", entry.repo(), problem));
                    changes.publish(TaskUpdateFeed.QUEUE);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            problems.remove(entry);
            watched.remove(entry);
        }
    }

    private List<String> poll(ForgeSettings entry, ForgePoll poll) {
        try {
            ConnectedForgeProject connection = forges.connect(entry);
            synchronized (locks.computeIfAbsent(connection.key(), key -> new Object())) {
                return poll.run(connection);
            }
        } catch (IOException | RuntimeException e) {
            return List.of(ForgePoll.describe(e));
        }
    }

    /** Of the latest polls, each after its repository. Does not block. */
    public List<String> problems() {
        return settings.current().forges().stream()
                .distinct()
                .flatMap(entry -> problems.getOrDefault(entry, List.of()).stream()
                        .limit(3)
                        .map(problem -> entry.repo() + ": " + problem))
                .toList();
    }

    /** Blocks to ask each forge, for {@code coppice doctor}. */
    public List<DoctorFinding> findings() {
        start();
        return settings.latest().forges().stream().map(this::finding).toList();
    }

    private DoctorFinding finding(ForgeSettings entry) {
        String problem;
        try {
            new TaskTemplates(settings)
                    .apply(
                            TaskRequest.of(Collections.singletonMap("template", entry.template()))
                                    .over(TaskRequest.of(Map.of("prompt", "An issue"))),
                            settings.latest());
            ConnectedForgeProject connection = forges.connect(entry);
            String user = TerminalText.line(connection.forge().self().name(), 80);
            List<String> latest = problems.getOrDefault(entry, List.of());
            if (latest.isEmpty()) {
                return DoctorFinding.ok(
                        "forge", connection.project().path() + " as " + user + ", for the label " + entry.labelName());
            }
            problem = "at the last poll, " + latest.get(0);
        } catch (IOException | RuntimeException e) {
            problem = ForgePoll.describe(e);
        }
        return DoctorFinding.warning("forge", entry.repo() + ": " + problem, "see docs/forges.md");
    }
}
