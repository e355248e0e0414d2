package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.TaskJson;
import java.io.IOException;
import picocli.CommandLine.Option;

/** One verb of the command line, with the options that all verbs share. */
abstract class Subcommand {
    @Option(names = "--json", order = 98, description = "Print the result as JSON.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            order = 99,
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Returns the exit code. */
    abstract int run(Context context) throws IOException;

    final void print(Context context, TaskJson task) {
        if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).outcome(task, task.id());
        }
    }
}
