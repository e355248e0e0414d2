package dev.coppice.worker.phase;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.egress.ModelFaultTracker;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.process.SupervisedProcess;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the agent with the model gateway open. Stops the turn unless the agent finishes its work. */
public record AgentPhase(
        TurnSpec spec,
        AttemptFolder folder,
        StepRunner steps,
        SandboxLaunchFactory sandboxes,
        Egress egress,
        TurnTrafficMonitor traffic,
        Step.Stopper stop)
        implements TurnPhase {
    static final String STEP = Phase.AGENT.label();

    @Override
    public Phase phase() {
        return Phase.AGENT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        Optional<Verdict> stopped = steps.stopBefore(STEP, stop);
        if (stopped.isPresent()) {
            return progress.stop(stopped.get());
        }
        StepResult run;
        try {
            run = run(spec.budget().agent(), sandboxes::agent, this::checkStop);
        } catch (IOException | RuntimeException e) {
            // As when the log cannot be written. The agent has been killed, and its work may still fit on the disk.
            return progress.in(Phase.AGENT)
                    .with(progress.findings()
                            .withSpent(spec.spent().plus(traffic.current().spent())))
                    .stop(Verdict.of(
                            Ending.FAILED, "the agent could not be followed: " + ExceptionExplainer.explain(e)));
        }
        AgentReport report = run.report();
        String message = spec.agent().format() == StreamFormat.TEXT
                        && run.succeeded()
                        && !run.output().isEmpty()
                ? run.output()
                : report.finalMessage();
        ModelUsage spent = report.total(spec.spent(), traffic.current().spent());
        ModelFaultTracker.Faults faults = traffic.current().knownFaults();
        Duration lost = faults.lostBy(process().endedAt());
        Optional<Verdict> unfinished = new ServiceScript(folder)
                .failure(Phase.AGENT)
                .filter(reason -> run.stopped() == null
                        && run.exitCode() != 0
                        && !spec.project().services().isEmpty())
                .map(reason -> Verdict.of(Ending.FAILED, reason))
                .or(() -> AgentRunJudge.of(
                        run, traffic.current(), spec.agent(), process().endedAt()))
                .map(verdict -> AgentRunJudge.forLostTime(
                        verdict, run, faults, lost, spec.budget().agent()));
        TurnProgress after = new TurnProgress(
                Phase.AGENT,
                charged(run, unfinished, faults, lost),
                progress.findings()
                        .withAgentReport(spent, report.session(), message)
                        .withWarnings(traffic.current().warnings()));
        return unfinished.isPresent() ? after.stop(unfinished.get(), run) : after.proceed();
    }

    /** What the run takes from the budget. One that the provider never served takes nothing. */
    private Duration charged(
            StepResult run, Optional<Verdict> unfinished, ModelFaultTracker.Faults faults, Duration lost) {
        boolean unserved = !faults.answered()
                && !faults.gaps().isEmpty()
                && unfinished
                        .map(Verdict::ending)
                        .filter(ending -> ending == Ending.OUTAGE || ending == Ending.LIMITED || ending.isRefusal())
                        .isPresent();
        Duration left =
                Collections.min(List.of(run.used(), spec.budget().agent())).minus(lost);
        return unserved || left.isNegative() ? Duration.ZERO : left;
    }

    private SupervisedProcess process() {
        return new SupervisedProcess(steps.folderOf(STEP));
    }

    /** Runs the agent's step, and serves the model meanwhile. */
    StepResult run(@Nullable Duration limit, IoSupplier<SandboxLaunch> sandbox, Step.Stopper stopper)
            throws IOException, InterruptedException {
        if (steps.hasStarted(STEP) && steps.result(STEP).isEmpty()) {
            traffic.adopted(process().startedAt());
        }
        String heading = "agent: " + spec.agent().name() + (spec.turn() == 1 ? "" : ", turn " + spec.turn());
        egress.serveModelUntil(traffic.stopReason());
        StepResult run = steps.run(new Step(
                STEP, Phase.AGENT, "the agent", heading, spec.agent().format(), limit, () -> launch(sandbox), stopper));
        egress.serveModel(false);
        traffic.settle();
        traffic.save();
        return run;
    }

    private SandboxLaunch launch(IoSupplier<SandboxLaunch> sandbox) throws IOException {
        SandboxLaunch launch = sandbox.get();
        // The mark keeps the start time of the first agent whose work is not saved yet.
        if (!spec.planOnly() && !Files.exists(folder.unsavedMark())) {
            folder.markUnsaved();
        }
        return launch;
    }

    private Optional<Verdict> checkStop(Duration silence) throws IOException {
        traffic.heartbeat();
        Optional<Verdict> stopped = stop.check(silence).or(traffic::dueStop);
        Duration stall = spec.budget().stall();
        if (stopped.isEmpty()
                && stall != null
                && silence.compareTo(stall) > 0
                && traffic.silence().compareTo(stall) > 0) {
            return Optional.of(Verdict.of(
                    Ending.TIMED_OUT,
                    "the agent stalled: no output and no model traffic for " + AmountFormat.duration(stall)));
        }
        return stopped;
    }
}
