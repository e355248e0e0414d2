package dev.coppice.orchestrator.remote;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.dispatch.Assignment;
import dev.coppice.orchestrator.dispatch.SpecWriter;
import dev.coppice.orchestrator.keys.Grant;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.wire.Messages;
import dev.coppice.worker.files.Journal;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.limits.Pace;
import dev.coppice.worker.output.LogFile;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.AttemptSpec;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Spent;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.spec.Work;
import dev.coppice.worker.workspace.LargeFiles;
import dev.coppice.worker.workspace.Mirror;
import dev.coppice.worker.workspace.Shipment;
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
final class RemoteJob implements TurnObserver {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteJob.class);
    private static final Duration BETWEEN_REPORTS = Duration.ofMillis(100);
    private static final String COMMISSION = "commission.json";
    private static final String START = "start.json";
    private static final String SETTLED = "settled";

    private final Bench bench;
    private final String id;
    private final Path folder;
    private final Assignment assignment;
    private final @Nullable String previous;
    private final Shipment shipment;
    private final Mirror mirror;
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private volatile boolean cancelled;
    private boolean stored;
    private @Nullable Start start;
    private @Nullable Reporter reporter;

    private record Start(String boot, boolean kept, long log, long raw) {}

    RemoteJob(Bench bench, String id, Messages.Commission commission) throws IOException {
        this.bench = bench;
        this.id = id;
        this.folder = Trees.createPrivate(bench.jobs().resolve(id));
        this.assignment = commission.assignment();
        this.previous = commission.previous();
        this.shipment = commission.shipment();
        this.mirror = mirrorAt(bench.mirrors().resolve(id));
        Journal.write(folder.resolve(COMMISSION), commission);
    }

    private Mirror mirrorAt(Path root) {
        return new Mirror(
                root,
                shipment,
                bench.worker().stores().objects(),
                bench.keyring().environment());
    }

    /** The commission of a job that is not delivered yet. */
    static Optional<Messages.Commission> unsettled(Path folder) throws IOException {
        return Files.exists(folder.resolve(SETTLED))
                ? Optional.empty()
                : Journal.read(folder.resolve(COMMISSION), Messages.Commission.class);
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
        for (Path path : List.of(folder.resolve(START), folder, bench.jobs())) {
            try (FileChannel channel = FileChannel.open(path)) {
                channel.force(true);
            }
        }
        Reporter progress = new Reporter(bench.link(), id, source(false, begun.log()), source(true, begun.raw()));
        start = begun;
        reporter = progress;
        FutureTask<AttemptResult> turn = new FutureTask<>(() -> execute(begun));
        new Thread(turn, "coppice-turn-" + assignment.id()).start();
        AttemptResult result = follow(turn, progress);
        deliver(result, progress);
        // An experiment gets no reply, so only a limit or a repair could need its worktree again.
        if (assignment.briefing() != null
                && !Set.of(Ending.LIMITED, Ending.CHECK_FAILED)
                        .contains(result.verdict().ending())
                && !bench.worker().holdsUnsavedWork(assignment.id())) {
            bench.worker().abandon(assignment.id());
        }
    }

    /** Unless the orchestrator wants no more of it, it must hear of an ending, or the attempt would run for ever. */
    private void breakOff(Exception cause) throws IOException, InterruptedException {
        try {
            if (cause instanceof Link.Refused refused && refused.isFinal()) {
                throw refused;
            }
            Messages.Delivery failed = new Messages.Delivery(failure(cause), List.of());
            Persistence.until(() -> false, () -> {
                bench.link().deliver(id, failed);
                return true;
            });
        } catch (Link.Refused refused) {
            LOG.warn("the result of {} was not taken: {}", assignment.id(), refused.getMessage());
        }
    }

    /** A worktree is gone on from only if no other worker has had a turn since. */
    private Start begin() throws IOException {
        Worker worker = bench.worker();
        boolean kept = worker.canContinue(assignment.id())
                && previous != null
                && Files.exists(bench.jobs().resolve(previous).resolve(START));
        try {
            if (!kept) {
                worker.abandon(assignment.id());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
        return new Start(
                bench.boot(),
                kept,
                LogFile.length(source(false, 0).file()),
                LogFile.length(source(true, 0).file()));
    }

    private Reporter.Source source(boolean raw, long from) {
        // A check's log is not kept.
        return new Reporter.Source(
                assignment.checkOnly()
                        ? folder.resolve("no-log")
                        : bench.worker().logFile(assignment.id(), raw),
                from);
    }

    private int turn() {
        return assignment.attempt().instruction().turn();
    }

    private AttemptResult execute(Start begun) throws IOException, InterruptedException {
        Optional<AttemptSpec> adopted =
                assignment.checkOnly() ? Optional.empty() : bench.worker().begun(assignment.id(), turn());
        bench.settings().latest();
        SpecWriter writer;
        try {
            writer = new SpecWriter(bench.settings(), bench.keyring(), assignment.options(), assignment.attempt())
                    .hiding(bench.credentials());
        } catch (Refusal gone) {
            return bench.worker()
                    .run(
                            adopted.orElseThrow(() -> gone),
                            bench.keyring().purseOf(0).nothing(),
                            this);
        }
        Grant grant = writer.grant(adopted);
        if (adopted.isPresent()) {
            return bench.worker().run(adopted.get(), grant.secrets(), this);
        } else if (grant.missing().isPresent() && !(assignment.checkOnly() && grant.canMask())) {
            throw Refusal.unavailable(grant.missing()
                    .get()
                    .reason()
                    .replaceFirst("^waiting for ", "it lacks ")
                    .replaceFirst(";.*", "; give it to the worker, then retry"));
        }
        AttemptSpec spec = writer.write(
                assignment, mirror.create(assignment.repository(), folder, new Fetching()), grant, begun.kept());
        return assignment.checkOnly()
                ? bench.worker().verify(spec, grant.secrets(), this)
                : bench.worker().run(spec, grant.secrets(), this);
    }

    private AttemptResult follow(FutureTask<AttemptResult> turn, Reporter progress) throws InterruptedException {
        while (true) {
            long pause = Pace.SHARED.stretch(BETWEEN_REPORTS).toMillis();
            try {
                pause = progress.send() ? pause / 10 : pause;
            } catch (IOException e) {
                cancelled |= e instanceof Link.Refused refused && refused.isFinal();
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

    private AttemptResult failure(Throwable cause) {
        LOG.warn("job {} failed: {}", id, cause.toString());
        return cancelled
                ? AttemptResult.of(Ending.CANCELLED, Attempt.CANCELLED)
                : AttemptResult.of(
                        Ending.FAILED,
                        "on the worker " + bench.name() + ": "
                                + requireNonNullElse(cause.getMessage(), cause.toString()));
    }

    private void deliver(AttemptResult result, Reporter progress) throws IOException, InterruptedException {
        List<String> aside = assignment.checkOnly() ? List.of() : bench.worker().aside(assignment.id(), turn());
        List<String> tips = Stream.concat(
                        Stream.ofNullable(result.findings().work()).map(Work::commit), aside.stream())
                .toList();
        Path pack = folder.resolve("out.pack");
        // A turn that an earlier version began has its result in a mirror of that version's.
        Mirror used = bench.worker()
                .begun(assignment.id(), turn())
                .map(spec -> mirrorAt(spec.repository().root()))
                .orElse(mirror);
        List<LargeFiles.Pointer> large = tips.isEmpty()
                ? List.of()
                : used.packResult(id, assignment.repository().start(), tips, pack);
        stored = Persistence.until(() -> false, () -> {
            progress.finish();
            for (LargeFiles.Pointer pointer : large) {
                bench.link().upload(id, "large-files/" + pointer.id(), used.largeFile(pointer));
            }
            if (!tips.isEmpty()) {
                bench.link().upload(id, "pack", pack);
            }
            return bench.link()
                            .deliver(id, new Messages.Delivery(result, aside))
                            .stored()
                    && !tips.isEmpty();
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
        Files.deleteIfExists(folder.resolve(COMMISSION));
    }

    @Override
    public void phaseStarted(Phase phase, @Nullable Instant deadline) {
        requireNonNull(reporter).entered(phase, deadline);
    }

    @Override
    public void spent(Spent spent) {
        requireNonNull(reporter).spent(spent);
    }

    @Override
    public Optional<Verdict> stopRequest() {
        if (cancelled) {
            return Optional.of(Verdict.of(Ending.CANCELLED, Attempt.CANCELLED));
        }
        return assignment.checkOnly() || requireNonNull(start).boot().equals(bench.boot())
                ? Optional.empty()
                : Optional.of(Verdict.of(Ending.INTERRUPTED, "the worker's machine restarted while it ran"));
    }

    private final class Fetching implements Mirror.Fetcher {
        @Override
        public void pack(int part, List<String> haves, Path file) throws IOException, InterruptedException {
            fetch("objects/" + part, new Messages.Haves(haves), file);
        }

        @Override
        public void largeFile(String object, Path file) throws IOException, InterruptedException {
            fetch("large-files/" + object, Map.of(), file);
        }

        private void fetch(String what, Object body, Path file) throws IOException, InterruptedException {
            Persistence.until(() -> cancelled, () -> {
                bench.link().download(id, what, body, file);
                return true;
            });
        }
    }
}
