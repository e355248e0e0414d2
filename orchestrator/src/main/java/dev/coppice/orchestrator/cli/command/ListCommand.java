package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.input.RepositoryFinder;
import dev.coppice.orchestrator.cli.render.InboxTable;
import dev.coppice.orchestrator.cli.render.TaskListReport;
import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List tasks, newest first.")
final class ListCommand extends Subcommand {
    private static final int DEFAULT_LIMIT = 30;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "The most tasks to list (default: 30; with --json, all).")
    @Nullable
    Integer limit;

    @Option(names = "--needs-me", description = "Only what waits for you, with the next command.")
    boolean needsMe;

    @Option(
            names = "--repo",
            paramLabel = "DIR",
            description = "Only the tasks of the repository that holds this folder.")
    @Nullable
    String repo;

    @Override
    int run(CommandContext context) {
        int most = Objects.requireNonNullElse(limit, json ? Integer.MAX_VALUE : DEFAULT_LIMIT);
        if (most < 1) {
            throw Refusal.badInput("--limit is " + most + "; give 1 or more");
        }
        List<TaskJson> tasks =
                context.client().tasks(most, repo == null ? null : RepositoryFinder.of(Path.of(repo)), needsMe);
        if (json) {
            context.terminal().json(tasks);
        } else if (tasks.isEmpty() && (needsMe || repo != null)) {
            context.terminal()
                    .progress(
                            needsMe
                                    ? "Nothing needs you. `coppice list` shows all tasks, and `coppice help` the commands."
                                    : "That repository has no tasks.");
        } else if (tasks.isEmpty()) {
            context.terminal()
                    .progress("No tasks yet. Try `coppice demo`, or `coppice run \"PROMPT\"` in a repository.");
        } else {
            context.terminal().result(needsMe ? InboxTable.of(tasks) : TaskListReport.of(tasks));
            if (limit == null && tasks.size() == most) {
                context.terminal().progress("These are the newest " + most + " tasks; --limit N shows more.");
            }
        }
        return 0;
    }
}
