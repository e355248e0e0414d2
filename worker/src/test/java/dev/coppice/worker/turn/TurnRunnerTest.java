package dev.coppice.worker.turn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.cache.CheckoutLimiter;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.spec.AgentSetup;
import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.CacheLimits;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.ResourceLimits;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TimeAndCostLimits;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TurnRunnerTest {
    private static final Duration BUDGET = Duration.ofMinutes(10);

    @TempDir
    Path folder;

    private final List<Instant> deadlines = new CopyOnWriteArrayList<>();
    private final AtomicInteger polls = new AtomicInteger();
    private volatile Verdict stop;
    private volatile Duration slept = Duration.ZERO;

    private final Vertx vertx = Vertx.vertx();
    private TurnRunner runner;
    private TurnSpec spec;

    @BeforeEach
    void prepare() throws IOException {
        Path repo = Files.createDirectory(folder.resolve("repo"));
        HostGit git = HostGit.in(repo, Map.of());
        git.run("init", "-q");
        git.run(
                "-c",
                "user.name=Test",
                "-c",
                "user.email=test@example.test",
                "commit",
                "-q",
                "--allow-empty",
                "-m",
                "first");
        spec = spec(
                repo,
                git.run("rev-parse", "HEAD"),
                "echo began; until [ -e /tmp/go ]; do sleep 0.05; done; echo done >work");
        runner = TurnRunner.open(vertx, folder.resolve("attempts"), Map::of, () -> CacheLimits.NONE);
    }

    @AfterEach
    void close() {
        vertx.close();
    }

    private TurnResult run() throws InterruptedException {
        return runner.run(spec, new Secrets(null, Map.of(), Map.of(), Map.of()), new Observer());
    }

    private Thread startUntilTheAgentRuns(FutureTask<TurnResult> running) {
        Thread thread = new Thread(running);
        thread.start();
        Path log = runner.storage().log(spec.id(), false);
        await().atMost(Duration.ofMinutes(2))
                .until(() -> Files.exists(log) && Files.readString(log).contains("began"));
        return thread;
    }

    private void letTheAgentFinish() throws IOException {
        Files.createFile(folder.resolve("attempts/1.1/box/tmp/go"));
    }

    @Test
    void aNightsSleepIsNotChargedToTheBudget() throws Exception {
        FutureTask<TurnResult> running = new FutureTask<>(this::run);
        startUntilTheAgentRuns(running);

        slept = Duration.ofHours(8);
        await().atMost(Duration.ofMinutes(2)).until(() -> deadlines.size() == 2);
        letTheAgentFinish();

        assertThat(running.get().verdict()).isEqualTo(Verdict.of(Ending.DONE, null));
        assertThat(running.get().agentTime()).isLessThan(BUDGET);
        assertThat(Duration.between(deadlines.get(0), deadlines.get(1))).isCloseTo(slept, Duration.ofMinutes(1));
    }

    @Test
    void aSandboxOutlivesTheThreadThatStartedIt() throws Exception {
        Thread launcher = startUntilTheAgentRuns(new FutureTask<>(this::run));
        launcher.interrupt();
        launcher.join();
        letTheAgentFinish();

        assertThat(run().verdict()).isEqualTo(Verdict.of(Ending.DONE, null));
        assertThat(Files.readString(runner.storage().log(spec.id(), false))).containsOnlyOnce("began");
    }

    private HostGit onALargeRepository(String script) throws IOException {
        Path repo = spec.repository().root();
        HostGit git = HostGit.in(repo, Map.of()).with(spec.repository().author().gitVariables());
        for (int number = 0; number < 1000; number++) {
            Files.createFile(repo.resolve("file" + number));
        }
        git.run("add", "-A");
        git.run("commit", "-qm", "Many");
        spec = spec(repo, git.run("rev-parse", "HEAD"), script);
        return git;
    }

    @Test
    void aCancelEndsTheWaitForACheckoutSlot() throws Exception {
        onALargeRepository("true");
        CheckoutLimiter limiter = runner.storage().caches().checkouts();
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .until(() -> !limiter.newTicket().await());
        FutureTask<TurnResult> running = new FutureTask<>(this::run);
        new Thread(running).start();
        await().atMost(Duration.ofMinutes(2)).until(() -> polls.get() > 1);

        stop = Verdict.of(Ending.CANCELLED, "cancelled");

        assertThat(running.get().verdict()).isEqualTo(stop);
        assertThat(folder.resolve("attempts/1.1/box/workspace")).isEmptyDirectory();
    }

    @Test
    void aPowerCutThatEmptiesEveryRecordCostsNoWork() throws Exception {
        HostGit git = onALargeRepository("echo done >work; echo began; until [ -e /tmp/go ]; do sleep 0.05; done");
        Thread launcher = startUntilTheAgentRuns(new FutureTask<>(this::run));
        launcher.interrupt();
        launcher.join();
        for (String record : List.of(
                "box/checkpoint.json", "turn-1/worktree.json", "turn-1/create/result.json", "turn-1/create/exit")) {
            Files.write(
                    folder.resolve("attempts/1.1").resolve(record), new byte[0], StandardOpenOption.TRUNCATE_EXISTING);
        }
        letTheAgentFinish();

        assertThat(run().verdict()).isEqualTo(Verdict.of(Ending.DONE, null));
        assertThat(git.run("show", "coppice/1.1-night:work")).isEqualTo("done");
    }

    @Test
    void aCheckoutThatFailsSaysWhy() throws Exception {
        Path repo = spec.repository().root();
        HostGit git = HostGit.in(repo, Map.of()).with(spec.repository().author().gitVariables());
        Files.writeString(repo.resolve("lost"), "text");
        git.run("add", "-A");
        git.run("commit", "-qm", "Damaged");
        String blob = git.run("rev-parse", "HEAD:lost");
        Files.delete(repo.resolve(".git/objects/" + blob.substring(0, 2) + "/" + blob.substring(2)));
        spec = spec(repo, git.run("rev-parse", "HEAD"), "true");

        assertThat(run().verdict().reason())
                .startsWith("making the worktree exited")
                .contains(blob);
    }

    @Test
    void aTurnThatWasInterruptedDuringItsCheckoutStartsFromScratch() throws Exception {
        spec = spec(spec.repository().root(), spec.repository().base(), "echo done >work");
        Path attempt = folder.resolve("attempts/1.1");
        Files.createFile(
                Files.createDirectories(attempt.resolve("turn-1/create")).resolve("pid"));
        Files.writeString(attempt.resolve("turn-1/layout.json"), "of another version");
        Files.createFile(
                Files.createDirectories(attempt.resolve("box/workspace")).resolve("half-written"));

        TurnResult result = run();

        assertThat(result.verdict()).isEqualTo(Verdict.of(Ending.DONE, null));
        assertThat(result.findings().work().files()).isEqualTo(1);
    }

    @Test
    void aReplyThatUndoesTheEarlierChangesSaysSo() throws Exception {
        spec = spec(spec.repository().root(), spec.repository().base(), "echo done >work");
        TurnResult first = run();

        TurnResult undone = reply(first, "rm work");
        assertThat(undone.verdict().ending()).isEqualTo(Ending.NO_CHANGES);
        assertThat(undone.verdict().reason()).startsWith("this turn undid the earlier changes");

        assertThat(reply(undone, "git commit -q --allow-empty -m Nothing").verdict())
                .isEqualTo(Verdict.of(Ending.NO_CHANGES, "the agent finished without changing anything"));
    }

    private TurnResult reply(TurnResult last, String script) throws InterruptedException {
        RepositorySpec was = spec.repository();
        RepositorySpec repository = new RepositorySpec(
                was.root(),
                was.base(),
                null,
                last.findings().work().commit(),
                was.branch(),
                true,
                was.message(),
                was.author(),
                List.of(),
                List.of());
        spec = new TurnSpec(
                spec.id(),
                spec.turn() + 1,
                script,
                null,
                null,
                null,
                WorkingFoldersAndServices.NONE,
                false,
                false,
                repository,
                spec.agent(),
                spec.sandbox(),
                spec.budget(),
                spec.spent());
        return run();
    }

    @Test
    void aCommandRunsAfterSetupUnderItsOwnNameAndLeavesNothing() throws Exception {
        TurnSpec command = new TurnSpec(
                "1.1-check",
                1,
                "",
                "echo 7 >value",
                null,
                "cat value; exit 3",
                WorkingFoldersAndServices.NONE,
                false,
                false,
                spec.repository(),
                spec.agent(),
                spec.sandbox(),
                spec.budget(),
                spec.spent());

        TurnResult result = runner.runCommand(
                command, "the metric", null, new Secrets(null, Map.of(), Map.of(), Map.of()), new Observer());

        assertThat(result.verdict()).isEqualTo(Verdict.of(Ending.CHECK_FAILED, "the metric exited with code 3: 7"));
        assertThat(result.findings().check()).isEqualTo(new CheckResult(false, 3, "7"));
        assertThat(folder.resolve("attempts/1.1-check")).doesNotExist();
    }

    @Test
    void abandoningAStepRemovesItsCgroup() throws Exception {
        Path cgroup = Files.createDirectories(folder.resolve("cgroup/inside")).getParent();
        Path step = Files.createDirectories(folder.resolve("attempts/1.1-check/turn-1/check"));
        Files.writeString(step.resolve("cgroup"), cgroup + "\n");
        Files.createFile(step.resolve("pid"));
        Files.writeString(step.resolve("exit"), "0\n");

        runner.storage().abandon("1.1-check");

        assertThat(cgroup).doesNotExist();
    }

    private TurnSpec spec(Path repo, String base, String script) {
        return new TurnSpec(
                "1.1",
                1,
                script,
                null,
                null,
                null,
                WorkingFoldersAndServices.NONE,
                false,
                false,
                new RepositorySpec(
                        repo,
                        base,
                        null,
                        base,
                        "coppice/1.1-night",
                        false,
                        "Night",
                        new CommitAuthor("Bot", "bot@example.test"),
                        List.of(),
                        List.of()),
                new AgentSpec(
                        "shell",
                        List.of("bash", "{promptFile}"),
                        StreamFormat.TEXT,
                        Map.of(),
                        Map.of(),
                        List.of(),
                        null,
                        null,
                        AgentSetup.NONE,
                        null),
                new SandboxSpec(
                        folder.resolve("repo"),
                        new HomeSpec(folder.resolve("home"), List.of(), List.of(), List.of(), List.of(), Map.of()),
                        Map.of(),
                        Map.of(),
                        List.of(),
                        new NetworkSpec(NetworkMode.NONE, List.of()),
                        new ResourceLimits(100, 1L << 30, 1L << 30, 1L << 20),
                        null),
                new TimeAndCostLimits(BUDGET, BUDGET, Duration.ofSeconds(1), BUDGET, null),
                ModelUsage.NOTHING);
    }

    private final class Observer implements TurnObserver {
        @Override
        public Clock clock() {
            return Clock.offset(Clock.systemUTC(), slept);
        }

        @Override
        public void phaseStarted(Phase phase, Instant deadline) {
            if (phase == Phase.AGENT) {
                deadlines.add(deadline);
            }
        }

        @Override
        public void spent(ModelUsage spent) {}

        @Override
        public Optional<Verdict> stopRequest() {
            polls.incrementAndGet();
            return Optional.ofNullable(stop);
        }
    }
}
