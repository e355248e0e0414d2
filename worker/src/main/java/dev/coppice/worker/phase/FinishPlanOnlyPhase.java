package dev.coppice.worker.phase;

import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;

/** Ends a turn that was asked only for a plan, which is the agent's final message. */
public record FinishPlanOnlyPhase() implements TurnPhase {

    @Override
    public Phase phase() {
        return Phase.AGENT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) {
        return progress.stop(
                progress.findings().finalMessage() == null
                        ? Verdict.of(Ending.FAILED, "the agent ended without an answer")
                        : Verdict.of(Ending.PLANNED, null));
    }
}
