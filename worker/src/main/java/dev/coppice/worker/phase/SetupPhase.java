package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.packages.RegistryLoginHint;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.setup.CachingSetupRunner;
import dev.coppice.worker.setup.SetupCommandRunner;
import dev.coppice.worker.setup.SpareSetupInstaller;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs setup in a new worktree. It takes a {@code spare}, or else a copy from the {@code cache}, or else runs the command. */
public record SetupPhase(
        int turn,
        AttemptFolder folder,
        SetupCommandRunner command,
        @Nullable SpareSetupInstaller spare,
        @Nullable CachingSetupRunner cache,
        Step.Stopper stop)
        implements TurnPhase {

    @Override
    public Phase phase() {
        return Phase.SETUP;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        if (folder.unusedWorktree(turn).isEmpty()) {
            return progress.proceed();
        }
        Optional<Verdict> stopped = command.hasStarted() ? Optional.empty() : stop.check();
        if (stopped.isPresent()) {
            return progress.stop(stopped.get());
        }
        StepResult result = setUp();
        List<String> warnings = new ArrayList<>();
        if (result.succeeded()) {
            Optional.ofNullable(spare).ifPresent(SpareSetupInstaller::requestMore);
            new ServiceScript(folder).leftBySetup().ifPresent(warnings::add);
            List<String> restored = command.restoredFiles();
            if (!restored.isEmpty()) {
                warnings.add("what setup wrote to the tracked " + TerminalText.firstFew(restored)
                        + " is undone; to keep it, list that under `setupInputs`");
            }
        } else if (result.stopped() == null) {
            RegistryLoginHint.in(result.output()).ifPresent(warnings::add);
            command.inputs()
                    .ifPresent(
                            inputs -> warnings.add(
                                    "setup saw only the files that `setupInputs` lists, and no git history; list there whatever else it reads"));
        }
        TurnProgress after = progress.in(Phase.SETUP).with(progress.findings().withWarnings(warnings));
        return result.succeeded() ? after.proceed() : after.stop(result.failure("setup"), result);
    }

    private StepResult setUp() throws IOException, InterruptedException {
        Optional<StepResult> moved = spare == null ? Optional.empty() : spare.moveIn();
        if (moved.isPresent()) {
            return moved.get();
        }
        return cache == null ? command.run() : cache.run();
    }
}
