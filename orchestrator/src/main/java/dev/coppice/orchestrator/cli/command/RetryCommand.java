package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import picocli.CommandLine.Command;

@Command(description = "Try again from the same base, and print the new attempts' ids.")
final class RetryCommand extends TaskIdSubcommand {
    @Override
    int run(CommandContext context) {
        int before = context.client().task(id).attempts().size();
        TaskJson task = context.client().retry(id);
        if (json) {
            context.terminal().json(task);
        } else {
            task.attempts().stream()
                    .skip(before)
                    .forEach(attempt -> context.terminal().result(attempt.id()));
        }
        return 0;
    }
}
