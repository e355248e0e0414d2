package dev.coppice.worker.turn;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.attempt.AttemptsFolderMigration;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.egress.MeterProcess;
import dev.coppice.worker.egress.MeterProcessHandle;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.layout.SandboxLayoutBuilder;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.phase.PhaseRunner;
import dev.coppice.worker.phase.TurnPhase;
import dev.coppice.worker.phase.TurnProgress;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.secrets.FileSecrets;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.secrets.SecretFingerprints;
import dev.coppice.worker.spec.CacheLimits;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepRunner;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs turns and commands on this machine. Every method may block. */
public final class TurnRunner {

    private final Vertx vertx;
    private final AttemptStorage storage;
    private final MeterProcessHandle meter;
    private final Supplier<Map<String, String>> environment;

    private TurnRunner(Vertx vertx, Path root, Supplier<Map<String, String>> environment, Caches caches) {
        this.vertx = vertx;
        this.environment = environment;
        this.storage = new AttemptStorage(root, caches);
        this.meter = new MeterProcess(root);
    }

    /** Migrates an attempts folder, and starts maintaining its caches. Bubblewrap is looked up on the PATH of {@code environment}. */
    public static TurnRunner open(
            Vertx vertx, Path root, Supplier<Map<String, String>> environment, Supplier<CacheLimits> limits)
            throws IOException {
        AttemptsFolderMigration.run(root);
        Caches caches = new Caches(root, limits);
        caches.start();
        return new TurnRunner(vertx, root, environment, caches);
    }

    public AttemptStorage storage() {
        return storage;
    }

    /** The spec of a turn that has begun, which {@link #run} picks up where it stands. */
    public Optional<TurnSpec> begun(String id, int turn) throws IOException {
        return Journal.read(storage.folder(id).spec(turn), TurnSpec.class);
    }

    /** Runs an agent on a commit, to the end of its turn. Calling it again, from any server, never runs a command twice. */
    public TurnResult run(TurnSpec spec, Secrets secrets, TurnObserver observer) throws InterruptedException {
        return execute(spec, secrets, observer, TurnPhases::forAgent);
    }

    /**
     * Runs setup and the spec's check on a commit, in a sandbox that is then thrown away.
     *
     * @param name what messages call the command, such as "the metric"
     * @param carryFrom the attempt whose home and dependencies it gets if there is no setup
     */
    public TurnResult runCommand(
            TurnSpec spec, String name, @Nullable String carryFrom, Secrets secrets, TurnObserver observer)
            throws IOException, InterruptedException {
        TurnResult result = executeAndDiscard(
                spec,
                secrets,
                observer,
                (phases, egress, traffic) -> carryFrom == null
                        ? phases.forCommand(name, true)
                        : phases.forCommandAfter(storage.folder(carryFrom), name));
        boolean lacked = carryFrom != null && spec.setup() == null && !storage.canContinue(carryFrom);
        return lacked && result.verdict().ending() == Ending.CHECK_FAILED
                ? result.with(Verdict.of(
                        Ending.FAILED, "it failed, but with no setup, and the agent's dependencies were not at hand"))
                : result;
    }

    /** As {@link #runCommand}, for a server on {@code port}. It runs until {@code observer} asks for a stop. */
    public TurnResult runPreview(
            TurnSpec spec, @Nullable String carryFrom, PublishedPort port, Secrets secrets, TurnObserver observer)
            throws IOException, InterruptedException {
        return executeAndDiscard(
                spec,
                secrets,
                observer,
                (phases, egress, traffic) ->
                        phases.forPreview(carryFrom == null ? null : storage.folder(carryFrom), port));
    }

    private TurnResult executeAndDiscard(TurnSpec spec, Secrets secrets, TurnObserver observer, PhaseList list)
            throws IOException, InterruptedException {
        storage.abandon(spec.id());
        try {
            return execute(spec, secrets, observer, list);
        } finally {
            storage.abandon(spec.id());
        }
    }

    private interface PhaseList {
        List<TurnPhase> of(TurnPhases phases, Egress egress, TurnTrafficMonitor traffic);
    }

    private TurnResult execute(TurnSpec spec, Secrets secrets, TurnObserver observer, PhaseList list)
            throws InterruptedException {
        AttemptFolder folder = storage.folder(spec.id());
        Path resultFile = folder.turn(spec.turn()).resolve("result.json");
        ResultMasker masker = new ResultMasker(secrets.values());
        TurnProgress progress = TurnProgress.start(spec);
        try {
            Optional<TurnResult> recorded = Journal.read(resultFile, TurnResult.class);
            if (recorded.isPresent()) {
                return recorded.get();
            }
            openJournal(spec, folder);
            masker = new ResultMasker(new FileSecrets(spec, folder)
                    .with(SecretFingerprints.unchanged(
                            resultFile.resolveSibling("secret-fingerprints.json"), secrets.values())));
            TurnResult result = runPhases(spec, secrets, masker, observer, list);
            progress = new TurnProgress(result.phase(), result.agentTime(), result.findings());
            TurnResult masked = masker.mask(result);
            Journal.write(resultFile, masked);
            return masked;
        } catch (IOException | RuntimeException e) {
            return masker.mask(progress.toResult(PhaseRunner.abort(e, folder)));
        }
    }

    /** A turn that was interrupted before its worktree was ready has run only git, and starts from scratch. */
    private static void openJournal(TurnSpec spec, AttemptFolder folder) throws IOException, InterruptedException {
        int turn = spec.turn();
        if (Files.exists(folder.turn(turn))
                && folder.readPreparedWorktree(turn).isEmpty()
                && !folder.mayHoldAgentWork(turn)) {
            StepRunner.killAll(folder);
            for (Path record : FileTrees.children(folder.turn(turn))) {
                if (!record.equals(folder.spec(turn))) {
                    FileTrees.delete(record);
                }
            }
        }
        FileTrees.createPrivate(folder.turn(turn));
        Journal.write(folder.spec(turn), spec);
    }

    private TurnResult runPhases(
            TurnSpec spec, Secrets secrets, ResultMasker masker, TurnObserver observer, PhaseList list)
            throws IOException, InterruptedException {
        AttemptFolder folder = storage.folder(spec.id());
        SandboxHostPrograms machine = SandboxHostPrograms.find(environment.get());
        SandboxLayout layout = Journal.once(
                folder.layout(spec.turn()),
                SandboxLayout.class,
                () -> new SandboxLayoutBuilder(spec, folder, machine, secrets)
                        .build(
                                SourceRepository.open(spec.repository().root(), secrets.userEnvironment()),
                                storage.caches().objects()));
        TurnTrafficMonitor traffic =
                new TurnTrafficMonitor(spec, folder.traffic(spec.turn()), folder.ledger(spec.turn()));
        Step.Stopper stop = silence -> {
            traffic.tell(observer);
            traffic.save();
            return observer.stopRequest();
        };
        StepRunner steps = new StepRunner(spec, folder, machine, masker.secrets(), observer);
        TurnPhases phases = new TurnPhases(spec, folder, machine, layout, secrets, storage.caches(), steps, stop);
        Egress.Options options = layout.egress(spec, secrets, folder.ledger(spec.turn()));
        try (Egress egress = Egress.open(vertx, folder.socket(), options, traffic, meter)) {
            return PhaseRunner.run(list.of(phases, egress, traffic), TurnProgress.start(spec), folder)
                    .withStepTime(steps.timeUsed());
        }
    }
}
