package dev.coppice.worker.shell;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.mounts.MountSuggestions;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.terminal.SandboxConsole;
import dev.coppice.worker.terminal.TerminalAttachScript;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command of the user's in the sandbox that an attempt would get, on this process's own streams. Nothing is kept. */
public final class ThrowawaySandboxCommand implements AutoCloseable {
    private static final String STEP = "shell";

    private final TurnSpec spec;
    private final Secrets secrets;
    private final SandboxHostPrograms machine;
    private final AttemptFolder folder;
    private final ScratchAttempt attempt;
    private final List<String> command;
    private final @Nullable Path strace;
    private final @Nullable AttemptFolder carryFrom;
    private volatile boolean cancelled;

    /**
     * How it ended.
     *
     * @param stopped why the command was ended or never ran
     * @param profileLines for a traced command, what it missed
     */
    public record Outcome(
            int exitCode, @Nullable String stopped, List<String> refusedHosts, List<String> profileLines) {}

    /** An empty command stands for bash. With {@code strace}, the command is traced. {@code carryFrom} is the attempt whose dependencies it gets if there is no setup. */
    public ThrowawaySandboxCommand(
            Path attempts,
            TurnSpec spec,
            Secrets secrets,
            List<String> command,
            @Nullable Path strace,
            @Nullable String carryFrom)
            throws IOException {
        this.carryFrom = carryFrom == null ? null : new AttemptFolder(attempts.resolve(carryFrom));
        this.spec = spec;
        this.secrets = secrets;
        this.command = command;
        this.strace = strace;
        attempt = new ScratchAttempt(attempts, spec, secrets);
        machine = attempt.machine();
        folder = attempt.folder();
    }

    /** What {@link #run} would start. */
    public SandboxLaunch launch() throws IOException {
        SandboxLayout layout = buildLayout();
        return launch(layout, new SandboxConsole(layout.turnFiles(), machine), List.of());
    }

    /** {@code progress} gets setup's output. */
    public Outcome run(Vertx vertx, List<PublishedPort> ports, Consumer<String> progress)
            throws IOException, InterruptedException {
        SandboxLayout layout = buildLayout();
        TurnTrafficMonitor traffic = attempt.newTrafficMonitor();

        MissingPathCollector trace = new MissingPathCollector(
                layout.worktree().resolve(spec.project().folder()));
        try (Egress egress = attempt.openEgress(vertx, layout, traffic)) {
            TurnResult preparation = attempt.run(layout, phases -> phases.forShell(carryFrom), this::stop, progress);
            preparation.findings().warnings().stream()
                    .filter(warning -> !spec.agent().setup().warnings().contains(warning))
                    .forEach(warning -> progress.accept("coppice: " + warning + "\n"));
            Verdict prepared = preparation.verdict();
            if (prepared.ending() != Ending.DONE || cancelled) {
                return new Outcome(
                        1,
                        requireNonNullElse(prepared.reason(), "cancelled"),
                        traffic.current().refused(),
                        List.of());
            }
            egress.serveModel(true);
            for (PublishedPort port : ports) {
                port.serve(folder);
                progress.accept("coppice: port " + port.inside() + " is at http://127.0.0.1:" + port.onHost() + "\n");
            }
            StepResult result = attach(layout, attempt.newSteps(), trace, ports);
            if (result.stopped() == null && !result.output().isBlank()) {
                progress.accept(result.output() + "\n");
            }
            if (spec.sandbox().rootfs() != null) {
                trace.paths().removeIf(SandboxRootSystem::isSystem);
            }
            return new Outcome(
                    result.stopped() == null ? result.exitCode() : 1,
                    result.stopped() == null ? null : result.stopped().reason(),
                    traffic.current().refused(),
                    MountSuggestions.of(trace.paths(), spec.sandbox()).asProfile());
        }
    }

    /** Makes {@link #run} end soon. Any thread may call it. */
    public void cancel() {
        cancelled = true;
    }

    @Override
    public void close() throws IOException {
        attempt.close();
    }

    private SandboxLayout buildLayout() throws IOException {
        return attempt.buildLayout(
                Stream.concat(ProgramFinder.find("setsid", machine.toolPath()).stream(), Stream.ofNullable(strace))
                        .toList());
    }

    private StepResult attach(
            SandboxLayout layout, StepRunner steps, MissingPathCollector trace, List<PublishedPort> ports)
            throws IOException, InterruptedException {
        try (SandboxConsole console = new SandboxConsole(layout.turnFiles(), machine)) {
            if (strace != null) {
                console.listen(MissingPathCollector.PIPE, trace);
            }
            console.open();
            return steps.run(new Step(
                    STEP,
                    Phase.AGENT,
                    "the command",
                    STEP,
                    StreamFormat.TEXT,
                    null,
                    () -> launch(layout, console, ports),
                    this::stop));
        }
    }

    private SandboxLaunch launch(SandboxLayout layout, SandboxConsole console, List<PublishedPort> ports)
            throws IOException {
        List<String> words = new ArrayList<>();
        if (strace != null) {
            words.addAll(layout.system().helper("strace"));
            words.addAll(MissingPathCollector.options(SandboxConsole.inside(MissingPathCollector.PIPE)));
        }
        words.addAll(command.isEmpty() ? layout.system().bash() : command);
        Map<String, String> variables = new TreeMap<>(layout.agent().env());
        if (console.onTerminal()) {
            variables.putAll(TerminalAttachScript.variables(
                    secrets.userEnvironment().getOrDefault("TERM", "xterm"), spec.sandbox()));
        }
        return new SandboxLaunchFactory(spec, folder, layout, machine, secrets)
                .shell(console.around(layout.system(), words), ports, variables, console.options());
    }

    private Optional<Verdict> stop(Duration silence) {
        return cancelled ? Optional.of(Verdict.of(Ending.CANCELLED, "cancelled")) : Optional.empty();
    }
}
