package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.render.TaskReport;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Wait until tasks have ended. Exits 1 unless each succeeded.")
final class WaitCommand extends Subcommand {
    @Parameters(arity = "1..*", paramLabel = "ID", description = "Tasks (12) or attempts (12.1).")
    List<String> ids = new ArrayList<>();

    @Override
    int run(CommandContext context) {
        // A mistyped id is refused now, not after the others have ended.
        List<TaskJson> tasks =
                new ArrayList<>(ids.stream().map(context.client()::task).toList());
        boolean succeeded = true;
        try (ProgressFollower follower = new ProgressFollower(context, ids)) {
            for (int i = 0; i < ids.size(); i++) {
                TaskJson task = follower.await(tasks.get(i), ids.get(i));
                tasks.set(i, task);
                succeeded &= task.named(ids.get(i)).stream()
                        .anyMatch(attempt -> attempt.state().succeeded());
                if (!json) {
                    context.terminal().resultPart(i == 0 ? "" : "\n");
                    new TaskReport(context.terminal()).outcome(task, ids.get(i));
                }
            }
        }
        if (json) {
            context.terminal().json(tasks);
        }
        return succeeded ? 0 : 1;
    }
}
