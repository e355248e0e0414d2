package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.TaskJson;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Queue a task and print its id.")
final class AddCommand extends Subcommand {
    @Mixin
    TaskOptions options = new TaskOptions();

    @Override
    int run(Context context) {
        TaskJson task = options.submit(context.client());
        new TaskReport(context.terminal()).warn(task);
        if (json) {
            context.terminal().json(task);
        } else {
            context.terminal().result(task.id());
        }
        return 0;
    }
}
