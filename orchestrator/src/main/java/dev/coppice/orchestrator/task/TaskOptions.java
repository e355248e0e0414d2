package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task's settings, once options, template, repository and configuration have been layered. Holds no secret.
 *
 * @param allow the task's own network entries, beside its profile's
 * @param include ignored files to bring into the worktree
 * @param refs patterns of further refs to show in the sandbox
 * @param repair how many times a failed check goes back to the agent
 * @param pullRequest whether the best result becomes a pull request by itself
 * @param land whether the best result lands by itself
 * @param userVariables PATH and the toolchain variables of the shell that queued it
 * @param on the label of the workers that run it; null for this machine
 * @param goal set for a loop of experiments
 * @param project null in tasks of versions that knew no folders, as is {@code evidenceRuns}
 */
public record TaskOptions(
        Duration budget,
        @Nullable Duration stall,
        @Nullable Double maxCostUsd,
        @Nullable String setup,
        @Nullable String check,
        int repair,
        boolean plan,
        boolean pullRequest,
        boolean land,
        String profile,
        NetworkMode network,
        List<String> allow,
        List<String> include,
        List<String> refs,
        Map<String, String> userVariables,
        @Nullable LoopGoal goal,
        @Nullable String on,
        @Nullable WorkingFoldersAndServices project,
        @Nullable Integer evidenceRuns,
        @Nullable ChosenAgentAndModel reviewer,
        @Nullable IssueReference issue) {
    /** Takes each field by its name. Text is parsed as the field's type, and a missing list or map is empty. */
    public static TaskOptions of(Map<String, ?> values) {
        Map<String, Object> typed = new HashMap<>(values);
        for (Field field : RecordFields.of(TaskOptions.class)) {
            if (typed.get(field.getName()) instanceof String text) {
                typed.put(field.getName(), AnnotationValidator.parse(field.getName(), text, field.getType()));
            }
        }
        return RecordFields.filled(TaskOptions.class, typed);
    }

    public WorkingFoldersAndServices projectSpec() {
        return requireNonNullElse(project, WorkingFoldersAndServices.NONE);
    }
}
