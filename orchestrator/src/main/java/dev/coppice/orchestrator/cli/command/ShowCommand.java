package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.render.TaskReport;
import dev.coppice.orchestrator.format.ExperimentTsvFormatter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Show a task and its attempts.")
final class ShowCommand extends TaskIdSubcommand {
    @Option(names = "--tsv", description = "Print the rounds of `coppice improve` as tab-separated values.")
    boolean tsv;

    @Override
    int run(CommandContext context) {
        TaskJson task = context.client().task(id);
        if (tsv) {
            context.terminal().resultPart(ExperimentTsvFormatter.tsv(task));
        } else if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).full(task, id);
        }
        return 0;
    }
}
