package dev.coppice.orchestrator.fleet.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.execution.TurnLauncher;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.mirror.Mirror;
import dev.coppice.worker.git.mirror.MirrorManifest;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.limits.PollThrottle;
import dev.coppice.worker.machine.BootId;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.turn.TurnRunner;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One job on a worker: fetch, run, deliver. It needs neither Temporal nor the orchestrator while it runs, and its folder
 * lets a restarted worker go on where it stood.
 */
final class JobRunner implements TurnLauncher.Host {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final Duration BETWEEN_REPORTS = Duration.ofMillis(100);
    static final String DESCRIPTION = "job.json";
    private static final String START = "start.json";
    private static final String SETTLED = "settled";

    private final OrchestratorClient client;
    private final WorkerTurnLauncher launcher;
    private final TurnRunner runner;
    private final UserEnvironment user;
    private final JobFolders folders;
    private final String workerName;
    private final String boot = BootId.current();
    private final String id;
    private final Path folder;
    private final Assignment assignment;
    private final @Nullable String previous;
    private final MirrorManifest manifest;
    private final Mirror mirror;
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private volatile boolean cancelled;
    private boolean stored;
    private @Nullable Start start;
    private @Nullable ProgressReporter reporter;

    private record Start(String boot, boolean kept, long log, long raw) {}

    interface Factory {
        JobRunner create(String id, FleetMessages.JobDescription description) throws IOException;
    }

    JobRunner(
            OrchestratorClient client,
            WorkerTurnLauncher launcher,
            TurnRunner runner,
            UserEnvironment user,
            JobFolders folders,
            String workerName,
            String id,
            FleetMessages.JobDescription description)
            throws IOException {
        this.client = client;
        this.launcher = launcher;
        this.runner = runner;
        this.user = user;
        this.folders = folders;
        this.workerName = workerName;
        this.id = id;
        this.folder = FileTrees.createPrivate(folders.jobs().resolve(id));
        this.assignment = description.assignment();
        this.previous = description.previous();
        this.manifest = description.manifest();
        this.mirror = mirrorAt(folders.mirrors().resolve(id));
        Journal.write(folder.resolve(DESCRIPTION), description);
    }

    private Mirror mirrorAt(Path root) {
        return new Mirror(root, manifest, runner.storage().caches().objects(), user.variables());
    }

    /** The description of a job that is not delivered yet. */
    static Optional<FleetMessages.JobDescription> unsettled(Path folder) throws IOException {
        return Files.exists(folder.resolve(SETTLED))
                ? Optional.empty()
                : Journal.read(folder.resolve(DESCRIPTION), FleetMessages.JobDescription.class);
    }

    /** The worker's folder that a delivered job used. */
    static Optional<String> settled(Path folder) throws IOException {
        return Journal.read(folder.resolve(SETTLED), String.class);
    }

    String workerFolder() {
        return assignment.id();
    }

    CompletableFuture<Boolean> over() {
        return over;
    }

    void cancel() {
        cancelled = true;
    }

    void run() {
        try {
            try {
                work();
            } catch (IOException | RuntimeException e) {
                breakOff(e);
            }
            settle();
        } catch (IOException | RuntimeException e) {
            // Temporal brings it again, for as long as the orchestrator wants it.
            LOG.error("job {} broke off", id, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void work() throws IOException, InterruptedException {
        Start begun = Journal.once(folder.resolve(START), Start.class, this::begin);
        // Without this note, a turn would run again after a power cut.
        for (Path path : List.of(folder.resolve(START), folder, folders.jobs())) {
            try (FileChannel channel = FileChannel.open(path)) {
                channel.force(true);
            }
        }
        ProgressReporter progress =
                new ProgressReporter(client, id, source(false, begun.log()), source(true, begun.raw()));
        start = begun;
        reporter = progress;
        FutureTask<TurnResult> turn = new FutureTask<>(() -> launcher.run(assignment, this));
        new Thread(turn, "coppice-turn-" + assignment.id()).start();
        TurnResult result = follow(turn, progress);
        deliver(result, progress);
        // An experiment gets no reply, so only a wait or a repair could need its worktree again.
        if (assignment.loopPrompt() != null
                && !Set.of(Ending.LIMITED, Ending.OUTAGE, Ending.CHECK_FAILED)
                        .contains(result.verdict().ending())
                && !runner.storage().holdsUnsavedWork(assignment.id())) {
            runner.storage().abandon(assignment.id());
        }
    }

    /** Unless the orchestrator wants no more of it, it must hear of an ending, or the attempt would run for ever. */
    private void breakOff(Exception cause) throws IOException, InterruptedException {
        try {
            if (cause instanceof OrchestratorClient.Refused refused && refused.isFinal()) {
                throw refused;
            }
            FleetMessages.Delivery failed = new FleetMessages.Delivery(failure(cause), List.of());
            Retry.until(() -> false, () -> {
                client.deliver(id, failed);
                return true;
            });
        } catch (OrchestratorClient.Refused refused) {
            LOG.warn("the result of {} was not taken: {}", assignment.id(), refused.getMessage());
        }
    }

    /** A worktree is reused only if no other worker has had a turn since. */
    private Start begin() throws IOException {
        boolean kept = runner.storage().canContinue(assignment.id())
                && previous != null
                && Files.exists(folders.jobs().resolve(previous).resolve(START));
        try {
            if (!kept) {
                runner.storage().abandon(assignment.id());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
        return new Start(
                boot,
                kept,
                StepLogWriter.length(source(false, 0).file()),
                StepLogWriter.length(source(true, 0).file()));
    }

    private ProgressReporter.Source source(boolean raw, long from) {
        // A check's log is not kept.
        return new ProgressReporter.Source(
                assignment.isThrowaway()
                        ? folder.resolve("no-log")
                        : runner.storage().logFile(assignment.id(), raw),
                from);
    }

    private int turn() {
        return assignment.attempt().turn().number();
    }

    @Override
    public RepositorySpec repository() throws IOException, InterruptedException {
        return mirror.create(assignment.repository(), folder, new Fetching());
    }

    @Override
    public boolean canContinue() {
        return requireNonNull(start).kept();
    }

    /** Nobody could hand a worker the secret later. */
    @Override
    public boolean waitsToMask() {
        return false;
    }

    private TurnResult follow(FutureTask<TurnResult> turn, ProgressReporter progress) throws InterruptedException {
        while (true) {
            long pause = PollThrottle.SHARED.stretch(BETWEEN_REPORTS).toMillis();
            try {
                pause = progress.send() ? pause / 10 : pause;
            } catch (IOException e) {
                if (e instanceof OrchestratorClient.Refused refused && refused.isFinal()) {
                    cancel();
                }
                pause *= 10;
            }
            try {
                return turn.get(pause, TimeUnit.MILLISECONDS);
            } catch (TimeoutException running) {
                LOG.trace("{} still runs", id);
            } catch (ExecutionException e) {
                return failure(requireNonNullElse(e.getCause(), e));
            }
        }
    }

    private TurnResult failure(Throwable cause) {
        LOG.warn("job {} failed: {}", id, cause.toString());
        return cancelled
                ? TurnResult.of(Ending.CANCELLED, AttemptTransitions.CANCELLED_BY_USER)
                : TurnResult.of(
                        Ending.FAILED,
                        "on the worker " + workerName + ": "
                                + requireNonNullElse(cause.getMessage(), cause.toString()));
    }

    private void deliver(TurnResult result, ProgressReporter progress) throws IOException, InterruptedException {
        List<String> aside =
                assignment.isThrowaway() ? List.of() : runner.storage().aside(assignment.id(), turn());
        List<String> tips = Stream.concat(
                        Stream.ofNullable(result.findings().work()).map(SavedWork::commit), aside.stream())
                .toList();
        Path pack = folder.resolve("out.pack");
        // The result is in the mirror that the turn began with.
        Mirror used = runner.begun(assignment.id(), turn())
                .map(spec -> mirrorAt(spec.repository().root()))
                .orElse(mirror);
        List<LfsObjects.Pointer> large = tips.isEmpty()
                ? List.of()
                : used.packResult(id, assignment.repository().start(), tips, pack);
        stored = Retry.until(() -> false, () -> {
            progress.finish();
            for (LfsObjects.Pointer pointer : large) {
                client.upload(id, "large-files/" + pointer.id(), used.largeFile(pointer));
            }
            if (!tips.isEmpty()) {
                client.upload(id, "pack", pack);
            }
            return client.deliver(id, new FleetMessages.Delivery(result, aside)).stored() && !tips.isEmpty();
        });
        LOG.info(
                "{} ended as {}",
                assignment.id(),
                result.verdict().ending().name().toLowerCase(Locale.ROOT));
    }

    private void settle() throws IOException {
        if (stored || !mirror.holdsWork(assignment.repository().start())) {
            mirror.delete();
        }
        Journal.write(folder.resolve(SETTLED), assignment.id());
        Files.deleteIfExists(folder.resolve("out.pack"));
        Files.deleteIfExists(folder.resolve(DESCRIPTION));
    }

    @Override
    public void phaseStarted(Phase phase, @Nullable Instant deadline) {
        requireNonNull(reporter).entered(phase, deadline);
    }

    @Override
    public void spent(ModelUsage spent) {
        requireNonNull(reporter).spent(spent);
    }

    @Override
    public void modelAnswered() {
        requireNonNull(reporter).answered();
    }

    @Override
    public Optional<Verdict> stopRequest() {
        if (cancelled) {
            return Optional.of(Verdict.of(Ending.CANCELLED, AttemptTransitions.CANCELLED_BY_USER));
        }
        return assignment.isThrowaway() || requireNonNull(start).boot().equals(boot)
                ? Optional.empty()
                : Optional.of(Verdict.of(Ending.INTERRUPTED, "the worker's machine restarted while it ran"));
    }

    private final class Fetching implements Mirror.Fetcher {
        @Override
        public void pack(int part, List<String> haves, Path file) throws IOException, InterruptedException {
            fetch("objects/" + part, new FleetMessages.Haves(haves), file);
        }

        @Override
        public void largeFile(String object, Path file) throws IOException, InterruptedException {
            fetch("large-files/" + object, Map.of(), file);
        }

        private void fetch(String what, Object body, Path file) throws IOException, InterruptedException {
            Retry.until(() -> cancelled, () -> {
                client.download(id, what, body, file);
                return true;
            });
        }
    }
}
