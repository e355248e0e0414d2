package dev.coppice.orchestrator.task;

import java.util.List;

/** A checked request, ready to queue. */
public record NewTask(
        String title,
        String prompt,
        Source source,
        Options options,
        int priority,
        List<Contender> contenders,
        List<String> warnings) {

    public NewTask after(long task) {
        return new NewTask(
                title, prompt, source.followedAs(new Reference(task, null)), options, priority, contenders, warnings);
    }
}
