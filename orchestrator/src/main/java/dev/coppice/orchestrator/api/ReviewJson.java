package dev.coppice.orchestrator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user has done with an attempt's result, or is doing.
 *
 * @param state {@code working}, then one of {@code accepted}, {@code pull_request}, "conflict", {@code
 *     check_failed} and {@code blocked}; or {@code discarded}
 * @param message one line that says what happened, and what to do next
 * @param commit the target's new tip
 * @param conflicts the files that conflict
 * @param output the end of the check's output on the merged result
 * @param pullRequest its URL
 */
public record ReviewJson(
        String state,
        String message,
        @Nullable String target,
        @Nullable String commit,
        List<String> conflicts,
        @Nullable String output,
        @Nullable String pullRequest) {
    public static final String WORKING = "working";
    public static final String ACCEPTED = "accepted";
    public static final String PULL_REQUEST = "pull_request";
    public static final String CONFLICT = "conflict";
    public static final String CHECK_FAILED = "check_failed";
    public static final String BLOCKED = "blocked";
    public static final String DISCARDED = "discarded";

    public static ReviewJson of(String state, String message, @Nullable String target) {
        return new ReviewJson(state, message, target, null, List.of(), null, null);
    }

    /** Whether it was accepted, or has a pull request. */
    public boolean landed() {
        return is(ACCEPTED) || is(PULL_REQUEST);
    }

    public boolean is(String other) {
        return state.equals(other);
    }
}
