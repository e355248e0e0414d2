package dev.coppice.orchestrator.app;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.cli.runner.WorkerRunner;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.TemporalConnectionSettings;
import dev.coppice.orchestrator.config.value.HostPortAddress;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.fleet.agent.WorkerDaemon;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.task.WorkerNameValidator;
import dev.coppice.worker.threads.VertxFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Checks the options of {@code coppice worker}, and wires it up. */
final class WorkerDaemonLauncher {
    private WorkerDaemonLauncher() {}

    static void run(WorkerRunner.Request request, Consumer<String> progress) throws IOException {
        // Apart from the data of a server that the same user may run here.
        CoppiceFolders folders = new CoppiceFolders(
                request.folders().home(),
                request.folders().config(),
                request.folders().data().resolve("worker"));
        WorkerDaemon.Plan plan = plan(request, new ConfigLoader(folders).current());
        LockedDataFolder data = LockedDataFolder.take(folders)
                .orElseThrow(() -> Refusal.unavailable(
                        "a worker already runs for " + folders.data() + "; give another its own COPPICE_HOME"));
        WorkerDaemon daemon = new WorkerDaemon(plan, data.instance());
        AtomicBoolean asked = new AtomicBoolean();
        SignalHandlers.onStop(() -> {
            if (asked.getAndSet(true)) {
                System.exit(1);
            }
            progress.accept(
                    "Draining: what runs is finished and delivered. Signal again to leave it to the next start.");
            daemon.drain();
        });
        try {
            daemon.run(
                    VertxFactory.create(2),
                    folders,
                    request.environment(),
                    name -> progress.accept("Worker " + name + " is ready, with " + plan.slots() + " slots for "
                            + String.join(", ", plan.labels()) + "."));
        } catch (IOException e) {
            throw Refusal.unavailable(requireNonNullElse(e.getMessage(), e.toString()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            data.close();
        }
    }

    private static WorkerDaemon.Plan plan(WorkerRunner.Request request, Config config) {
        try {
            HostPortAddress temporal = HostPortAddress.parse(request.temporal());
            request.labels().forEach(label -> WorkerNameValidator.check(label, "a label"));
            ValueRules.between(request.slots(), 1, 1000, "--slots");
            if ((request.temporalCert() == null) != (request.temporalKey() == null)) {
                throw new IllegalArgumentException("--temporal-cert goes with --temporal-key; give both or neither");
            }
            return new WorkerDaemon.Plan(
                    origin(request),
                    request.token(),
                    Stream.concat(Stream.of(request.tokenFile()), Stream.ofNullable(request.temporalKey()))
                            .map(Path::toAbsolutePath)
                            .toList(),
                    request.ca(),
                    namespace -> new TemporalConnectionSettings(
                            temporal,
                            namespace,
                            request.temporalCa(),
                            request.temporalCert(),
                            request.temporalKey(),
                            request.plaintext()),
                    request.labels().stream().distinct().toList(),
                    requireNonNullElse(request.slots(), config.parallel()),
                    Version.current());
        } catch (IllegalArgumentException e) {
            throw Refusal.badInput(String.valueOf(e.getMessage()));
        }
    }

    private static URI origin(WorkerRunner.Request request) {
        if (!request.orchestrator().matches("https?://([A-Za-z0-9.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?/?")) {
            throw new IllegalArgumentException("--orchestrator is no address; write it like https://host:7421");
        }
        URI origin = URI.create(request.orchestrator());
        if (origin.getScheme().equals("http")
                && !new HostPortAddress(String.valueOf(origin.getHost()), 0).isLoopback()
                && !request.plaintext()) {
            throw new IllegalArgumentException(
                    "your code and the token would travel in plain text; use https, or allow it with --plaintext");
        }
        return origin;
    }
}
