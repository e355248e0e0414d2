package dev.coppice.orchestrator.api;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user has done with an attempt's result, or is doing.
 *
 * @param message one line that says what happened, and what to do next
 * @param pageMessage the same with the pages' controls in place of commands and flags, if that differs
 * @param commit the target's new tip
 * @param conflicts the files that conflict
 * @param output the end of the check's output on the merged result
 * @param pullRequest its URL
 */
public record ReviewJson(
        ReviewState state,
        String message,
        @Nullable String pageMessage,
        @Nullable String target,
        @Nullable String commit,
        List<String> conflicts,
        @Nullable String output,
        @Nullable String pullRequest) {
    public static ReviewJson of(ReviewState state, String message, @Nullable String target) {
        return new ReviewJson(state, message, null, target, null, List.of(), null, null);
    }

    public static ReviewJson failure(
            ReviewState state,
            UserMessage message,
            @Nullable String target,
            List<String> conflicts,
            @Nullable String output) {
        return new ReviewJson(
                state, message.forCommandLine(), message.forPagesIfDifferent(), target, null, conflicts, output, null);
    }

    public static ReviewJson blocked(Exception cause, @Nullable String target) {
        return failure(ReviewState.BLOCKED, Refusal.messageOf(cause), target, List.of(), null);
    }

    public String forPages() {
        return pageMessage == null ? message : pageMessage;
    }

    /** Whether it was accepted, or has a pull request. */
    public boolean landed() {
        return is(ReviewState.ACCEPTED) || is(ReviewState.PULL_REQUEST);
    }

    /** Whether it was accepted or discarded, so that nothing is left to decide. */
    public boolean decided() {
        return is(ReviewState.ACCEPTED) || is(ReviewState.DISCARDED);
    }

    public boolean is(ReviewState other) {
        return state == other;
    }
}
