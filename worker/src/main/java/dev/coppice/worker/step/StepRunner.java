package dev.coppice.worker.step;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.limits.Cgroup;
import dev.coppice.worker.limits.PollThrottle;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.process.SupervisedProcess;
import dev.coppice.worker.secrets.FileSecrets;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a step, or adopts it if it has started, or returns its result if it has ended. */
public final class StepRunner {
    private static final Logger LOG = LoggerFactory.getLogger(StepRunner.class);

    private final TurnSpec spec;
    private final AttemptFolder folder;
    private final SandboxHostPrograms machine;
    private final Map<String, String> secrets;
    private final FileSecrets fileSecrets;
    private final TurnObserver observer;
    private Duration timeUsed = Duration.ZERO;

    public StepRunner(
            TurnSpec spec,
            AttemptFolder folder,
            SandboxHostPrograms machine,
            Map<String, String> secrets,
            TurnObserver observer) {
        this.spec = spec;
        this.folder = folder;
        this.machine = machine;
        this.secrets = secrets;
        this.fileSecrets = new FileSecrets(spec, folder);
        this.observer = observer;
    }

    /** The secrets that it masks, by name. */
    public Map<String, String> secrets() {
        return secrets;
    }

    /** For steps in another folder that are all part of one phase of this turn. */
    public StepRunner within(Phase phase, TurnSpec otherSpec, AttemptFolder otherFolder) {
        return new StepRunner(otherSpec, otherFolder, machine, secrets, observer.alwaysIn(phase));
    }

    /** Counts steps that another runner ran. */
    public void addTime(Duration time) {
        timeUsed = timeUsed.plus(time);
    }

    public boolean hasStarted(String name) {
        return new SupervisedProcess(folderOf(name)).claimed();
    }

    /** The reason not to start a step. One that has started must be followed to its end, so that no process is left. */
    public Optional<Verdict> stopBefore(String name, Step.Stopper stop) throws IOException {
        return hasStarted(name) ? Optional.empty() : stop.check();
    }

    /** Empty until the step has ended. */
    public Optional<StepResult> result(String name) throws IOException {
        return Journal.read(folderOf(name).resolve("result.json"), StepResult.class);
    }

    /** Tells the observer of a phase that has to wait before its first step. */
    public void announce(Phase phase) {
        observer.phaseStarted(phase, null);
    }

    /** Of the steps so far, including those that ended under an earlier server. */
    public Duration timeUsed() {
        return timeUsed;
    }

    public StepResult run(Step step) throws IOException, InterruptedException {
        StepResult result = runOnce(step);
        timeUsed = timeUsed.plus(result.used());
        return result;
    }

    /**
     * A step that the server does itself, with no sandbox. If a crash interrupts {@code work}, it is called again. The line
     * that it returns goes to the log.
     */
    public StepResult runInServer(String name, String heading, IoSupplier<String> work) throws IOException {
        Path own = Files.createDirectories(folderOf(name));
        return Journal.once(own.resolve("result.json"), StepResult.class, () -> {
            StepStart start = Journal.once(
                    own.resolve("start.json"), StepStart.class, () -> startNow(StepLogWriter.length(folder.log())));
            String line = work.get();
            try (StepLogWriter log = new StepLogWriter(folder.log(), start.logOffset())) {
                log.write((headingLine(heading, fileSecrets.with(secrets)) + line + "\n").getBytes(UTF_8));
            }
            return new StepResult(0, null, false, Duration.ZERO, line, AgentReport.NONE);
        });
    }

    private static String headingLine(String heading, Map<String, String> masked) {
        return "── " + TerminalText.line(Redactor.mask(heading, masked), 200) + "\n";
    }

    private StepResult runOnce(Step step) throws IOException, InterruptedException {
        Path own = folderOf(step.name());
        Optional<StepResult> recorded = result(step.name());
        if (recorded.isPresent()) {
            // The last server may have died between writing the record and cleaning up.
            cleanUp(own);
            return recorded.get();
        }
        boolean adopted = hasStarted(step.name());
        StepResult result = follow(step, own);
        if (adopted
                && !step.isUserCommand()
                && result.stopped() != null
                && result.stopped().ending() == Ending.INTERRUPTED) {
            FileTrees.delete(own);
            result = follow(step, own);
        }
        Journal.write(own.resolve("result.json"), result);
        cleanUp(own);
        return result;
    }

    /** Kills all of an attempt's sandboxes, and deletes their unmasked output. */
    public static void killAll(AttemptFolder folder) throws InterruptedException {
        AttemptFolder clean = folder.cleanCheckout();
        if (Files.exists(clean.root())) {
            killAll(clean);
        }
        for (Path step : FileTrees.children(folder.root()).stream()
                .filter(turn -> !turn.equals(folder.box()) && !turn.equals(clean.root()))
                .flatMap(turn -> FileTrees.children(turn).stream())
                .toList()) {
            SupervisedProcess process = new SupervisedProcess(step);
            try {
                if (process.claimed()) {
                    process.killAndWait();
                    cleanUp(step);
                }
            } catch (IOException e) {
                LOG.warn("cannot end {}", step, e);
            }
        }
    }

    /** Removes what a step needs only while it runs. */
    private static void cleanUp(Path step) throws IOException {
        new SupervisedProcess(step).deleteOutput();
        Cgroup.of(step).ifPresent(Cgroup::remove);
    }

    private StepStart startNow(long logOffset) {
        return new StepStart(logOffset, StepLogWriter.length(folder.rawLog()), Instant.now(), System.nanoTime());
    }

    public Path folderOf(String name) {
        return folder.turn(spec.turn()).resolve(name);
    }

    private StepResult follow(Step step, Path own) throws IOException, InterruptedException {
        SupervisedProcess process = new SupervisedProcess(Files.createDirectories(own));
        Path startFile = own.resolve("start.json");
        if (!process.claimed()) {
            SandboxLaunch launch = step.launch().get();
            long logOffset = Journal.read(startFile, StepStart.class)
                    .map(StepStart::logOffset)
                    .orElse(StepLogWriter.length(folder.log()));
            Journal.write(startFile, startNow(logOffset));
            if (step.isUserCommand() && machine.cgroups().isPresent()) {
                Cgroup.create(
                        machine.cgroups().orElseThrow(), own, spec.sandbox().limits());
            }
            process.start(launch, machine.toolPath());
        }
        PollThrottle.SHARED.beginWatch();
        try {
            StepStart start =
                    Journal.once(startFile, StepStart.class, () -> startNow(StepLogWriter.length(folder.log())));
            try (StepOutputCopier output = openOutput(step, process, start)) {
                return new StepWatcher(step, own, start, process, output, spec, folder, machine, observer)
                        .awaitResult();
            }
        } catch (IOException | RuntimeException e) {
            // Nothing may go on running unwatched, as when the disk is too full for the log.
            process.killAndWait();
            // This also makes room for the snapshot.
            cleanUp(own);
            throw e;
        } finally {
            PollThrottle.SHARED.endWatch();
        }
    }

    private StepOutputCopier openOutput(Step step, SupervisedProcess process, StepStart start) throws IOException {
        Map<String, String> masked = step.isUserCommand() ? fileSecrets.with(secrets) : secrets;
        StepLogWriter log = new StepLogWriter(folder.log(), start.logOffset());
        if (step.heading() != null) {
            log.write(headingLine(step.heading(), masked).getBytes(UTF_8));
        }
        // After a restart without a secret's value, the output cannot be masked and so cannot be shown.
        boolean maskable = secrets.keySet().containsAll(spec.sandbox().secrets());
        if (!maskable && step.isUserCommand()) {
            log.write("(output withheld: the secrets to mask in it are not known)\n".getBytes(UTF_8));
        }
        SupervisedProcess source = maskable ? process : new SupervisedProcess(folderOf("withheld"));
        return new StepOutputCopier(
                source,
                step.format(),
                masked,
                () -> fileSecrets.mountedFileChanged() ? fileSecrets.with(secrets) : Map.of(),
                log,
                new StepLogWriter(folder.rawLog(), start.rawOffset()));
    }
}
