package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.TaskJson;
import picocli.CommandLine.Command;

@Command(description = "Show a task and its attempts.")
final class ShowCommand extends IdCommand {
    @Override
    int run(Context context) {
        TaskJson task = context.client().task(id);
        if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).full(task, id);
        }
        return 0;
    }
}
