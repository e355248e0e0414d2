package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task's options, and what was looked up for them when it was queued. Holds no secret.
 *
 * @param request the options that have no other place in the task, with the defaults of template, repository and configuration
 * @param include ignored files to bring into the worktree
 * @param refs patterns of further refs to show in the sandbox
 * @param userVariables PATH and the toolchain variables of the shell that queued it
 * @param goal set for a loop of experiments
 */
public record TaskOptions(
        TaskRequest request,
        WorkingFoldersAndServices project,
        List<String> include,
        List<String> refs,
        Map<String, String> userVariables,
        @Nullable LoopGoal goal,
        @Nullable ChosenAgentAndModel reviewer,
        @Nullable IssueReference issue) {
    /** A copy with another value in the named field. */
    public TaskOptions with(String field, Object value) {
        return RecordFields.with(TaskOptions.class, this, Map.of(field, value));
    }

    /** A copy in which the options that {@code changes} has replace the task's. */
    public TaskOptions overriddenBy(TaskRequest changes) {
        return with(
                "request", TaskOptionLayers.finish(TaskOptionLayers.of(changes).over(request)));
    }

    public Duration budget() {
        return Durations.parse(requireNonNull(request.budget()));
    }

    public @Nullable Duration stall() {
        return request.stall() == null ? null : Durations.parse(request.stall());
    }

    public String profile() {
        return requireNonNull(request.profile());
    }

    public NetworkMode network() {
        return NetworkMode.valueOf(requireNonNull(request.network()).toUpperCase(Locale.ROOT));
    }

    /** The task's own network entries, beside its profile's. */
    public List<String> allow() {
        return requireNonNullElse(request.allow(), List.of());
    }

    /** How many times a failed check goes back to the agent. */
    public int repair() {
        return requireNonNullElse(request.repair(), 0);
    }

    public boolean plan() {
        return Boolean.TRUE.equals(request.plan());
    }

    /** Whether the best result becomes a pull request by itself. */
    public boolean pullRequest() {
        return Boolean.TRUE.equals(request.pr());
    }

    /** Whether the best result lands by itself. */
    public boolean land() {
        return Boolean.TRUE.equals(request.land());
    }
}
