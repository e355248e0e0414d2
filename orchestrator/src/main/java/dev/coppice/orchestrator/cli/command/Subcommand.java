package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.render.TaskReport;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** One command, with the options that all commands share. */
abstract class Subcommand {
    @Option(names = "--json", order = 98, description = "Print the result as JSON.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            order = 99,
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Adds the options that are declared on a request, and not on this class. */
    void addOptions(CommandSpec spec) {}

    /** Returns the exit code. */
    abstract int run(CommandContext context) throws IOException;

    /** Refuses a first word that is none of {@code actions}. */
    static Refusal noSuchAction(String command, String typed, String... actions) {
        String problem = typed.isEmpty()
                ? command + " needs an action"
                : "'" + TerminalText.line(typed, 40) + "' is not an action of " + command;
        return Refusal.badInput(problem + "; "
                + NameSuggestions.question(typed, List.of(actions))
                        .orElse(Stream.of(actions)
                                .map(action -> "`coppice " + command + " " + action + "`")
                                .collect(Collectors.joining(" or ", "use ", ""))));
    }

    /** Follows a task that was just queued to its end, and prints it. Returns the exit code. */
    final int followToEnd(CommandContext context, TaskJson queued) {
        TaskJson task = ProgressFollower.toEnd(context, queued);
        print(context, task);
        return task.succeeded() ? 0 : 1;
    }

    final void print(CommandContext context, TaskJson task) {
        if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).outcome(task, task.id());
        }
    }
}
