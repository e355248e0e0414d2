package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.Suggestions;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    /** Refuses a first word that is none of {@code actions}. */
    static Refusal noSuchAction(String command, String typed, String... actions) {
        String problem = typed.isEmpty()
                ? command + " needs an action"
                : "'" + TerminalText.line(typed, 40) + "' is not an action of " + command;
        return Refusal.badInput(problem + "; "
                + Suggestions.question(typed, List.of(actions))
                        .orElse(Stream.of(actions)
                                .map(action -> "`coppice " + command + " " + action + "`")
                                .collect(Collectors.joining(" or ", "use ", ""))));
    }

    final void print(Context context, TaskJson task) {
        if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).outcome(task, task.id());
        }
    }
}
