package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.RoundsTable;
import dev.coppice.orchestrator.api.TaskJson;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Show a task and its attempts.")
final class ShowCommand extends IdCommand {
    @Option(names = "--tsv", description = "Print the rounds of `coppice improve` as tab-separated values.")
    boolean tsv;

    @Override
    int run(Context context) {
        TaskJson task = context.client().task(id);
        if (tsv) {
            context.terminal().resultPart(RoundsTable.tsv(task));
        } else if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).full(task, id);
        }
        return 0;
    }
}
