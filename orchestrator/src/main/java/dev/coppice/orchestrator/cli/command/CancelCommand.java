package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.client.ApiClient;
import picocli.CommandLine.Command;

@Command(description = "Stop a task, one attempt, or its accept. The work so far stays on its branch.")
final class CancelCommand extends TaskIdSubcommand {
    @Override
    int run(CommandContext context) {
        TaskJson task = context.client().cancel(id);
        while (!ApiClient.hasEnded(task, id)) {
            task = context.client().taskAfterWaiting(id);
        }
        print(context, task);
        return 0;
    }
}
