package dev.coppice.worker.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.egress.MeterProcess;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.layout.SandboxLayoutBuilder;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.machine.SandboxProbe;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.phase.PhaseRunner;
import dev.coppice.worker.phase.TurnPhase;
import dev.coppice.worker.phase.TurnProgress;
import dev.coppice.worker.secrets.FileSecrets;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.turn.TurnPhases;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** An attempt's folder and phases for a process beside the server. Nothing of it is kept, however that process ends. */
final class ScratchAttempt implements AutoCloseable {
    private final TurnSpec spec;
    private final Secrets secrets;
    private final SandboxHostPrograms machine;
    private final AttemptFolder folder;
    private final ShellExitCleanup cleanup;
    private final ObjectStore objects;
    private final Caches caches;
    private long logShown;

    ScratchAttempt(Path attempts, TurnSpec spec, Secrets secrets) throws IOException {
        this.spec = spec;
        this.secrets = secrets;
        machine = SandboxHostPrograms.find(secrets.userEnvironment());
        new SandboxProbe(machine).verify();
        folder = new AttemptFolder(Files.createTempDirectory(FileTrees.createPrivate(attempts), "shell-"));
        // No server may ever trim a store that it left behind.
        objects = Caches.objectsIn(attempts)
                .orElseGet(() -> new ObjectStore(folder.root().resolve("store")));
        caches = Caches.beside(attempts, folder.root());
        cleanup = new ShellExitCleanup(folder.root(), machine);
    }

    SandboxHostPrograms machine() {
        return machine;
    }

    AttemptFolder folder() {
        return folder;
    }

    /** {@code helpers} are further programs of the host to have inside. */
    SandboxLayout buildLayout(List<Path> helpers) throws IOException {
        FileTrees.createPrivate(folder.turn(spec.turn()));
        return new SandboxLayoutBuilder(spec, folder, machine, secrets)
                .withHelpers(helpers)
                .build(SourceRepository.open(spec.repository().root(), secrets.userEnvironment()), objects);
    }

    TurnTrafficMonitor newTrafficMonitor() throws IOException {
        return new TurnTrafficMonitor(spec, folder.traffic(spec.turn()), folder.ledger(spec.turn()));
    }

    Egress openEgress(Vertx vertx, SandboxLayout layout, TurnTrafficMonitor traffic) throws IOException {
        Egress.Options options = layout.egress(spec, secrets, folder.ledger(spec.turn()));
        return Egress.open(vertx, folder.socket(), options, traffic, new MeterProcess(folder.root()));
    }

    StepRunner newSteps() {
        return new StepRunner(spec, folder, machine, secrets.values(), TurnObserver.NONE);
    }

    /** Passes the phases' output to {@code progress} as it comes. */
    TurnResult run(
            SandboxLayout layout,
            Function<TurnPhases, List<TurnPhase>> list,
            Step.Stopper stop,
            Consumer<String> progress)
            throws IOException, InterruptedException {
        TurnPhases phases = new TurnPhases(spec, folder, machine, layout, secrets, caches, newSteps(), silence -> {
            showLog(progress);
            return stop.check(silence);
        });
        TurnResult result = PhaseRunner.run(list.apply(phases), TurnProgress.start(spec), folder);
        showLog(progress);
        return new ResultMasker(new FileSecrets(spec, folder).with(secrets.values())).mask(result);
    }

    private void showLog(Consumer<String> progress) throws IOException {
        if (StepLogWriter.length(folder.log()) > logShown) {
            try (InputStream log = Files.newInputStream(folder.log())) {
                log.skipNBytes(logShown);
                byte[] more = log.readAllBytes();
                logShown += more.length;
                progress.accept(new String(more, UTF_8));
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (cleanup) {
            folder.releaseObjects(objects);
            // There may be no server to do so.
            objects.trim(Long.MAX_VALUE);
        }
    }
}
