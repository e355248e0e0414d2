package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.input.LoopFlags;
import dev.coppice.orchestrator.cli.input.TaskFlags;
import dev.coppice.orchestrator.cli.render.TaskReport;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(description = "Run short experiments against one metric, and keep only what is better.")
final class ImproveCommand extends Subcommand {
    @Mixin
    LoopFlags goal = new LoopFlags();

    @Option(names = "--detach", order = 79, description = "Print the task's id at once, and do not follow the loop.")
    boolean detach;

    @Mixin
    TaskFlags options = new TaskFlags();

    @Override
    void addOptions(CommandSpec spec) {
        goal.addTo(spec);
        options.addTo(spec);
    }

    @Override
    int run(CommandContext context) {

        TaskJson queued = context.client().add(options.request(context.client(), goal.request()));
        if (!detach) {
            return followToEnd(context, queued);
        }
        new TaskReport(context.terminal()).warn(List.of(queued));
        if (json) {
            context.terminal().json(queued);
        } else {
            context.terminal().result(queued.id());
        }
        return 0;
    }
}
