package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.TaskJson;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Queue a task and follow it to the end. Ctrl-C leaves it running.")
final class RunCommand extends Subcommand {
    @Mixin
    TaskOptions options = new TaskOptions();

    @Override
    int run(Context context) {
        TaskJson task = Follower.toEnd(context, options.submit(context.client()));
        print(context, task);
        return task.succeeded() ? 0 : 1;
    }
}
