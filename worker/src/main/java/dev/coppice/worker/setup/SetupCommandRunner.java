package dev.coppice.worker.setup;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs the user's setup command in the attempt's sandbox: in the worktree, or among its inputs alone. */
public final class SetupCommandRunner {
    static final String RUN = "setup";
    static final String REUSE = "reuse-setup";
    private static final String APPLY = "apply-setup";
    static final Path BOX = Path.of("/box");

    private final TurnSpec spec;
    private final String command;
    private final AttemptFolder folder;
    private final StepRunner steps;
    private final SandboxLaunchFactory sandboxes;
    private final HostGit hostGit;
    private final Step.Stopper stop;
    private @Nullable SetupInputs inputs;

    public SetupCommandRunner(
            TurnSpec spec,
            AttemptFolder folder,
            StepRunner steps,
            SandboxLaunchFactory sandboxes,
            HostGit hostGit,
            Step.Stopper stop) {
        this.spec = spec;
        this.command = requireNonNull(spec.setup());
        this.folder = folder;
        this.steps = steps;
        this.sandboxes = sandboxes;
        this.hostGit = hostGit;
        this.stop = stop;
    }

    /** Whether the command, or the copying of its cached result, has started in this turn. */
    public boolean hasStarted() {
        return hasStarted(RUN) || hasStarted(REUSE);
    }

    boolean hasStarted(String step) {
        return steps.hasStarted(step);
    }

    /** Empty if setup sees the whole worktree. */
    public Optional<SetupInputs> inputs() throws IOException {
        List<String> patterns = spec.project().setupInputs();
        if (inputs == null && patterns != null) {
            inputs = SetupInputs.of(hostGit, spec.repository().start(), patterns);
        }
        return Optional.ofNullable(inputs);
    }

    public StepResult run() throws IOException, InterruptedException {
        return apply(runOnly());
    }

    /** What it makes among its inputs stays there until {@link #apply}. */
    StepResult runOnly() throws IOException, InterruptedException {
        if (inputs().isPresent()) {
            StepResult staged = runGit("stage-inputs");
            if (!staged.succeeded()) {
                return staged;
            }
        }
        return run(RUN, spec.budget().phase(), () -> {
            SandboxLaunch launch = sandboxes.setup(command);
            Files.writeString(startMark(), "setup\n");
            return launch;
        });
    }

    StepResult apply(StepResult ran) throws IOException, InterruptedException {
        if (!ran.succeeded() || inputs().isEmpty()) {
            return ran;
        }
        StepResult applied = runGit(APPLY);
        FileTrees.delete(folder.setupInputs());
        return applied.succeeded() ? ran : applied;
    }

    /** The tracked files that setup wrote without being shown them, which are as committed again. */
    public List<String> restoredFiles() throws IOException {
        GitStepRunner git = new GitStepRunner(steps, sandboxes);
        return (OptionalHostFiles.text(git.out(APPLY).resolve("restored"))
                        + OptionalHostFiles.text(git.out(REUSE).resolve("restored")))
                .lines()
                .toList();
    }

    private StepResult runGit(String action) throws IOException, InterruptedException {
        return new GitStepRunner(steps, sandboxes)
                .run(action, Phase.SETUP, Map.of(), withInputs(Mount.writable(folder.box(), BOX)), stop);
    }

    /** These mounts for {@code setup.sh}, and the list of inputs if there is one. */
    List<Mount> withInputs(Mount... others) throws IOException {
        List<Mount> mounts = new ArrayList<>(List.of(others));
        Optional<SetupInputs> listed = inputs();
        if (listed.isPresent()) {
            mounts.add(listed.get().mount(startMark().resolveSibling("setup-inputs")));
        }
        return mounts;
    }

    /** Runs a step that the log shows as this command. */
    StepResult run(String step, @Nullable Duration timeLimit, IoSupplier<SandboxLaunch> launch)
            throws IOException, InterruptedException {
        return steps.run(new Step(step, Phase.SETUP, "setup", heading(), StreamFormat.TEXT, timeLimit, launch, stop));
    }

    String heading() {
        return "setup: " + command;
    }

    /** Waits for another attempt that runs the same command. Returns the verdict if this one is stopped first. */
    Optional<Verdict> await(CountDownLatch done) throws IOException, InterruptedException {
        steps.announce(Phase.SETUP);
        Optional<Verdict> stopped = Optional.empty();
        while (stopped.isEmpty() && !done.await(100, TimeUnit.MILLISECONDS)) {
            stopped = stop.check();
        }
        return stopped;
    }

    /** Whatever is newer than this file was written by the command. */
    Path startMark() {
        return steps.folderOf(RUN).resolveSibling("setup-began");
    }
}
