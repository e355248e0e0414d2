package dev.coppice.orchestrator.execution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.ports.ConfiningPreviewProxy;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.threads.DaemonThreads;
import dev.coppice.worker.turn.TurnRunner;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the project's server on results, each in a throwaway sandbox that ends when it is idle. Blocks. */
public final class PreviewServers {
    static final String NAME = "preview";

    private static final Logger LOG = LoggerFactory.getLogger(PreviewServers.class);
    private static final int MOST_AT_ONCE = 8;
    private static final int LOG_BYTES = 8 << 10;

    private final Vertx vertx;
    private final TaskQueries tasks;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TaskSecretStore secretStore;
    private final ShellAndPreviewAssignments sandboxes;
    private final TurnRunner runner;
    private final Map<AttemptId, Run> runs = new HashMap<>();

    public PreviewServers(
            Vertx vertx,
            TaskQueries tasks,
            ConfigLoader settings,
            UserEnvironment user,
            TaskSecretStore secretStore,
            ShellAndPreviewAssignments sandboxes,
            TurnRunner runner) {
        this.vertx = vertx;
        this.tasks = tasks;
        this.settings = settings;
        this.user = user;
        this.secretStore = secretStore;
        this.sandboxes = sandboxes;
        this.runner = runner;
    }

    /** Where a preview stands. */
    public sealed interface Status {
        /** {@code output} is the end of its log. */
        record Starting(int port, String output) implements Status {}

        /** {@code url} has a host name of its own, since browsers share cookies between ports. */
        record Up(String url) implements Status {}

        /** Told once. Asking again starts it anew. */
        record Failed(String reason, String output) implements Status {}
    }

    /** Removes what an earlier server's previews left. Their sandboxes ended with that server. */
    public void start() {
        for (Path left : FileTrees.children(settings.folders().attempts())) {
            String id = left.getFileName().toString();
            try {
                if (id.endsWith("-" + NAME)) {
                    runner.storage().abandon(id);
                }
            } catch (IOException e) {
                LOG.warn("cannot remove {}", left, e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** A mistake in the settings counts, so that the link can name it. */
    public boolean offered(String id) {
        Task task = tasks.task(id);
        try {
            return PreviewSettings.of(task).isPresent();
        } catch (Refusal mistake) {
            return true;
        }
    }

    /** Starts the preview of a result at {@code commit}, unless it runs. */
    public synchronized Status open(String id, String commit) throws IOException, InterruptedException {
        Task task = tasks.task(id);
        Attempt attempt = tasks.attempt(id);
        if (!sandboxes.commit(task, attempt).equals(commit)) {
            throw Refusal.badInput(
                    attempt.id() + " has changed since this link was shown. Use the one on its comparison.");
        }
        PreviewSettings preview = PreviewSettings.of(task)
                .orElseThrow(
                        () -> Refusal.badInput(
                                "This project has no preview. Add `preview: {run: npm run dev, port: 3000}` to its .coppice.yaml."));
        Run run = runs.get(attempt.id());
        if (run != null && (!run.commit.equals(commit) || !run.preview.equals(preview) || run.stopping)) {
            end(attempt.id());
            run = null;
        }
        if (run == null) {
            makeRoom();
            run = new Run(sandboxes.forPreview(task, attempt, commit, preview), commit, preview);
            runs.put(attempt.id(), run);
        }
        Status status = run.status();
        if (status instanceof Status.Failed) {
            end(attempt.id());
        }
        return status;
    }

    private void makeRoom() throws InterruptedException {
        if (runs.size() >= MOST_AT_ONCE) {
            end(Collections.max(
                    runs.keySet(),
                    Comparator.comparing(id -> requireNonNull(runs.get(id)).idle())));
        }
    }

    private void end(AttemptId id) throws InterruptedException {
        Run run = requireNonNull(runs.remove(id));
        run.stopping = true;
        run.thread.join();
    }

    private final class Run implements TurnObserver {
        private final Assignment assignment;
        private final String commit;
        private final PreviewSettings preview;
        private final PublishedPort port;
        private final Thread thread;
        private volatile long askedAt = System.nanoTime();
        private volatile boolean stopping;
        private volatile String url = "";
        private volatile Status.@Nullable Failed failure;

        Run(Assignment assignment, String commit, PreviewSettings preview) throws IOException {
            this.assignment = assignment;
            this.commit = commit;
            this.preview = preview;
            port = PublishedPort.open(vertx, 0, preview.port());
            thread = DaemonThreads.start("coppice-preview", this::serve);
        }

        private void serve() {
            try (port) {
                UnqueuedTurnSpec given = UnqueuedTurnSpec.of(settings, user, secretStore, assignment);
                if (!given.turnSecrets().canMask()) {
                    failure = new Status.Failed(
                            given.turnSecrets()
                                    .missing()
                                    .map(TurnSecretsAndSetup.Missing::reason)
                                    .orElse("a secret is missing"),
                            "");
                    return;
                }
                TurnResult result = show(given);
                failure = new Status.Failed(
                        requireNonNullElse(result.verdict().reason(), "it ended"),
                        requireNonNullElse(result.findings().errorLines(), ""));
            } catch (IOException | InterruptedException | RuntimeException e) {
                failure = new Status.Failed(ExceptionExplainer.explain(e), "");
            }
        }

        private TurnResult show(UnqueuedTurnSpec given) throws IOException, InterruptedException {
            String id = assignment.attempt().id().toString();
            String host = id.replace('.', '-') + "-" + commit.substring(0, 12) + ".localhost";
            try (ConfiningPreviewProxy proxy = ConfiningPreviewProxy.open(
                    vertx,
                    "Preview of " + id,
                    host,
                    port,
                    given.spec().sandbox().network())) {
                url = proxy.url();
                return runner.runPreview(
                        given.spec(),
                        given.carryFrom(),
                        port,
                        given.turnSecrets().secrets(),
                        this);
            }
        }

        Status status() throws IOException {
            askedAt = System.nanoTime();
            Status failed = failure;
            if (failed != null) {
                return failed;
            }
            if (port.isUp()) {
                return new Status.Up(url);
            }
            return new Status.Starting(preview.port(), output());
        }

        private String output() {
            Path log = runner.storage().log(assignment.id(), false);
            try (InputStream in = Files.newInputStream(log)) {
                in.skipNBytes(Math.max(0, StepLogWriter.length(log) - LOG_BYTES));
                return new String(in.readNBytes(LOG_BYTES), UTF_8);
            } catch (IOException notYet) {
                return "";
            }
        }

        Duration idle() {
            return Collections.min(List.of(port.idle(), Duration.ofNanos(System.nanoTime() - askedAt)));
        }

        @Override
        public void phaseStarted(Phase phase, @Nullable Instant deadline) {}

        @Override
        public void spent(ModelUsage spent) {}

        @Override
        public Optional<Verdict> stopRequest() {
            if (idle().compareTo(preview.idle()) > 0) {
                stopping = true;
            }
            return stopping ? Optional.of(Verdict.of(Ending.CANCELLED, "it was idle")) : Optional.empty();
        }
    }
}
