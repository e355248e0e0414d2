package dev.coppice.orchestrator.api;

import org.jspecify.annotations.Nullable;

/** What a loop made of an experiment. */
public enum ExperimentVerdict implements LowerCaseEnum {
    KEPT,
    ROLLED_BACK,
    REJECTED,
    FAILED;

    /** How an experiment stands, in a word. That its agent is done is no success yet. */
    public static String standing(@Nullable ExperimentVerdict verdict, StateName state, boolean loopEnded) {
        if (verdict != null) {
            return verdict.label();
        }
        if (state != StateName.DONE) {
            return state.label();
        }
        return loopEnded ? "not_measured" : "measuring";
    }
}
