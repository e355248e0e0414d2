package dev.coppice.orchestrator.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a task. Text that came from the agent has secrets masked, and is otherwise untrusted.
 *
 * @param reason why it waits, or why it ended as it did
 * @param stopping whether it has been cancelled, and its work is still being saved
 * @param phase the phase that runs, or in which it ended: prepare, setup, agent, snapshot or check
 * @param deadline when the running phase's budget ends
 * @param resumeAt when an attempt that waits for a usage limit goes on
 * @param turn counts the agent's runs: a reply, a repair, a usage limit and an outage each add one
 * @param costUsd null when unknown
 * @param costEstimated whether a model's price had to be guessed, or a call broke off before it told its use
 * @param finalMessage of the latest turn, as are {@code errorLines} and {@code check}
 * @param commitMessage what the agent has proposed for its whole change
 * @param evidence null unless it is done, in a task with a check or a reviewer
 * @param errorLines the last output of the phase that failed
 * @param refusedRoutes what the model gateway would not forward, each as a method and a path
 * @param leakedSecrets names of secrets whose values are in the branch's commits
 * @param unresolvedConflicts files in which the agent left a conflict, which keep it from landing
 * @param target the branch that it lands on unless another is named
 * @param landings oldest first; a later turn does not erase them
 * @param workedSeconds the time of its turns, without the waits between them; null when unknown
 * @param plan the plan that waits for approval
 * @param turns oldest first
 */
public record AttemptJson(
        String id,
        String agent,
        @Nullable String model,
        @Nullable String effort,
        @Nullable AccountJson account,
        StateName state,
        boolean ended,
        boolean stopping,
        @Nullable String reason,
        @Nullable WaitKind waitingFor,
        @Nullable String phase,
        @Nullable Instant deadline,
        @Nullable Instant resumeAt,
        int turn,
        @Nullable String worker,
        @Nullable String branch,
        @Nullable String commit,
        @Nullable TokenCounts tokens,
        @Nullable Double costUsd,
        boolean costEstimated,
        @Nullable String finalMessage,
        @Nullable String commitMessage,
        @Nullable String errorLines,
        @Nullable Check check,
        @Nullable EvidenceJson evidence,
        @Nullable Diff diff,
        List<String> reachedHosts,
        List<String> blockedHosts,
        List<String> refusedRoutes,
        List<String> homeChanges,
        List<String> includedFiles,
        List<String> leakedSecrets,
        List<String> unresolvedConflicts,
        List<String> warnings,
        @Nullable String target,
        @Nullable ReviewJson review,
        List<LandingJson> landings,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        @Nullable Double workedSeconds,
        @Nullable String plan,
        List<TurnJson> turns,
        ImproveJson.@Nullable Experiment experiment) {

    /** The agent with the model and effort that the task chose. */
    public String describeAgent() {
        return agent + (model == null ? "" : ":" + model) + (effort == null ? "" : " (" + effort + ")");
    }

    public boolean needsTestEdits() {
        return evidence != null && evidence.needsTestEdits();
    }

    /** {@code input} includes cached tokens. */
    public record TokenCounts(long input, long output) {}

    /** The check's verdict and the end of its output. */
    public record Check(boolean passed, int exitCode, String output) {}

    /** The size of the change against the task's base, without what it merged of the user's branches. */
    public record Diff(int files, long added, long deleted) {}
}
