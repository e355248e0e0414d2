package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.cli.runner.ShellRunner;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.execution.UnqueuedTurnSpec;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.machine.LinuxDistribution;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.shell.ThrowawaySandboxCommand;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.threads.VertxFactory;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Wires up {@code coppice shell}, and words its outcome. */
final class ShellLauncher {
    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

    private final ShellRunner.Request request;
    private final Consumer<String> result;
    private final Consumer<String> progress;

    ShellLauncher(ShellRunner.Request request, Consumer<String> result, Consumer<String> progress) {
        this.request = request;
        this.result = result;
        this.progress = progress;
    }

    int run() {
        silenceLog(request.environment());
        CountDownLatch cleaned = new CountDownLatch(1);
        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            Path strace = request.trace() ? strace() : null;
            ConfigLoader settings = new ConfigLoader(request.folders());
            UnqueuedTurnSpec given = request.result() == null
                    ? UnqueuedTurnSpec.of(settings, request.environment(), request.task(), temporaryRefs)
                    : UnqueuedTurnSpec.of(
                            settings,
                            request.environment(),
                            Json.read(request.result(), Assignment.class),
                            request.task());
            if (!request.ports().isEmpty() && given.spec().sandbox().network().mode() == NetworkMode.HOST) {
                throw Refusal.badInput(
                        "on the host's network every port is the host's already; leave out --publish, or add --network allowlist");
            }
            given.turnSecrets().missing().ifPresent(missing -> lack(given, missing));
            given.turnSecrets()
                    .refusal()
                    .filter(refusal -> request.task().agents() != null
                            && given.turnSecrets().missing().isEmpty())
                    .ifPresent(refusal ->
                            progress.accept("coppice: a task would be refused: " + refusal.getMessage() + "\n"));
            try (ThrowawaySandboxCommand shell = new ThrowawaySandboxCommand(
                    request.folders().attempts(),
                    given.spec(),
                    given.turnSecrets().secrets(),
                    request.command(),
                    strace,
                    given.carryFrom())) {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> cancel(shell, cleaned)));
                return request.print()
                        ? print(shell.launch(), given.turnSecrets().names())
                        : report(open(shell));
            }
        } catch (IOException e) {
            throw Refusal.unavailable(ExceptionExplainer.explain(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return 1;
        } finally {
            cleaned.countDown();
        }
    }

    /** The ports close with this process. */
    private ThrowawaySandboxCommand.Outcome open(ThrowawaySandboxCommand shell)
            throws IOException, InterruptedException {
        Vertx vertx = VertxFactory.create(2);
        List<PublishedPort> ports = new ArrayList<>();
        for (Map.Entry<Integer, Integer> port : request.ports().entrySet()) {
            ports.add(PublishedPort.open(vertx, port.getValue(), port.getKey()));
        }
        return shell.run(vertx, ports, progress);
    }

    /** Standard error is the command's. */
    static void silenceLog(Map<String, String> environment) {
        if (!environment.containsKey("COPPICE_DEBUG")) {
            System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
        }
    }

    private Path strace() {
        return ProgramFinder.find("strace", request.environment().getOrDefault("PATH", ProgramFinder.SYSTEM_PATH))
                .orElseThrow(() -> Refusal.unavailable("--trace needs strace, which is not on your PATH; "
                        + LinuxDistribution.current().howToInstall("strace")));
    }

    /** A task would wait. A shell is of use without the model's key, but not without the profile's secrets. */
    private void lack(UnqueuedTurnSpec given, TurnSecretsAndSetup.Missing missing) {
        String what = missing.variables().isEmpty()
                ? "cannot read " + missing.describe("export it first")
                : String.join(" or ", missing.variables()) + " is not set; export it first";
        if (!given.turnSecrets().canMask()) {
            throw Refusal.badInput(what);
        }
        if (request.task().agents() != null) {
            progress.accept("coppice: the model is out of reach: " + what + "\n");
        }
    }

    private static void cancel(ThrowawaySandboxCommand shell, CountDownLatch cleaned) {
        shell.cancel();
        try {
            // Past this, as when nothing reads the output, the cleanup script removes the sandbox.
            cleaned.await(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private int print(SandboxLaunch launch, List<String> secrets) {
        result.accept("# Variables, sent on descriptor 3: "
                + launch.variables().keySet().stream()
                        .map(name -> secrets.contains(name) ? name + " (secret)" : name)
                        .collect(Collectors.joining(", "))
                + "\n"
                + launch.command().stream().map(ShellLauncher::quote).collect(Collectors.joining(" "))
                + "\n");
        return 0;
    }

    private static String quote(String word) {
        return PLAIN_WORD.matcher(word).matches()
                ? word
                : "'" + word.replace("'", "'\\''").replace("\n", "'$'\\n''") + "'";
    }

    private int report(ThrowawaySandboxCommand.Outcome outcome) {
        if (!outcome.refusedHosts().isEmpty()) {
            progress.accept("coppice: refused hosts: " + String.join(", ", outcome.refusedHosts())
                    + "; admit one with --allow HOST[:PORT]\n");
        }
        if (outcome.stopped() != null) {
            progress.accept("coppice: " + outcome.stopped() + "\n");
        }
        if (!outcome.profileLines().isEmpty()) {
            progress.accept("# The sandbox hid these. Put those that the command needs into a profile.\n"
                    + String.join("\n", outcome.profileLines()) + "\n");
        } else if (request.trace() && outcome.stopped() == null) {
            progress.accept("coppice: the command missed no path that a profile could show\n");
        }
        return outcome.exitCode();
    }
}
