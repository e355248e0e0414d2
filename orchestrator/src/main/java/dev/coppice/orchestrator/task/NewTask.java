package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import java.util.List;

/** A checked request, ready to queue. */
public record NewTask(
        String title,
        String prompt,
        TaskBase source,
        TaskOptions options,
        int priority,
        List<ChosenAgentAndModel> choices,
        List<String> warnings) {

    public NewTask after(long task) {
        return new NewTask(
                title, prompt, source.followedAs(new TaskReference(task, null)), options, priority, choices, warnings);
    }
}
