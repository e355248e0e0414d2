package dev.coppice.worker.phase;

import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.packages.RegistryLoginHint;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Runs a command whose exit code decides the turn. Messages call it {@code subject}, such as "the check". */
public record CheckPhase(
        String command,
        String subject,
        Duration limit,
        ServiceScript services,
        StepRunner steps,
        SandboxLaunchFactory sandboxes,
        Step.Stopper stop)
        implements TurnPhase {
    private static final String STEP = Phase.CHECK.label();

    @Override
    public Phase phase() {
        return Phase.CHECK;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        Optional<Verdict> stopped = steps.stopBefore(STEP, stop);
        if (stopped.isPresent()) {
            return progress.stop(stopped.get());
        }
        StepResult result = steps.run(new Step(
                STEP,
                Phase.CHECK,
                subject,
                "check: " + command,
                StreamFormat.TEXT,
                limit,
                () -> sandboxes.check(command),
                stop));
        if (result.stopped() != null) {
            return progress.in(Phase.CHECK).stop(result.stopped(), result);
        }
        Findings findings = progress.findings();
        TurnProgress after = progress.in(Phase.CHECK)
                .with(findings.with(
                        findings.work(), new CheckResult(result.succeeded(), result.exitCode(), result.output())));
        if (result.succeeded()) {
            return after.proceed();
        }
        return after.with(after.findings()
                        .withWarnings(
                                RegistryLoginHint.in(result.output()).stream().toList()))
                .stop(Verdict.of(
                        Ending.CHECK_FAILED, services.failure(Phase.CHECK).orElseGet(() -> result.exited(subject))));
    }
}
