package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.cli.input.TaskFlags;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;

@Command(description = "Queue a task and follow it to the end. Ctrl-C leaves it running.")
final class RunCommand extends Subcommand {
    @Mixin
    TaskFlags options = new TaskFlags();

    @Override
    void addOptions(CommandSpec spec) {
        options.addTo(spec);
    }

    @Override
    int run(CommandContext context) {
        return followToEnd(context, context.client().add(options.request(context.client(), null)));
    }
}
