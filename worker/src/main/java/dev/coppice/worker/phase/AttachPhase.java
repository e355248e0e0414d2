package dev.coppice.worker.phase;

import dev.coppice.worker.egress.RecordedTraffic;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.terminal.UserTerminalOffer;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Runs the agent's own screen on the user's terminal, with no time limit. The user sees its faults, so none of them ends it. */
public record AttachPhase(AgentPhase agent, UserTerminalOffer terminal) implements TurnPhase {
    private static final Verdict CLOSED = Verdict.of(Ending.CANCELLED, "the terminal was closed");
    private static final int CTRL_C = 130;

    @Override
    public Phase phase() {
        return Phase.AGENT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException, InterruptedException {
        StepResult run;
        try {
            Optional<String> term = agent.steps().hasStarted(AgentPhase.STEP)
                    ? Optional.of("")
                    : terminal.request(() -> agent.stop().check().isPresent());
            if (term.isEmpty()) {
                return progress.in(Phase.AGENT).proceed();
            }
            run = agent.run(null, () -> agent.sandboxes().attached(terminal.folder(), term.get()), this::checkStop);
        } finally {
            terminal.release();
        }
        RecordedTraffic traffic = agent.traffic().current();
        TurnProgress after = new TurnProgress(
                Phase.AGENT,
                run.used(),
                progress.findings()
                        .withSpent(agent.spec().spent().plus(traffic.spent()))
                        .withWarnings(traffic.warnings()));
        if (run.stopped() != null) {
            return after.stop(run.stopped());
        }
        if (!terminal.isOpen()) {
            return after.stop(CLOSED);
        }
        return run.exitCode() == 0 || run.exitCode() == CTRL_C
                ? after.proceed()
                : after.stop(Verdict.of(
                        Ending.FAILED,
                        new ServiceScript(agent.folder())
                                .failure(Phase.AGENT)
                                .orElseGet(() -> run.exited("the agent"))));
    }

    private Optional<Verdict> checkStop(Duration silence) throws IOException {
        agent.traffic().heartbeat();
        return terminal.isOpen() ? agent.stop().check(silence) : Optional.of(CLOSED);
    }
}
