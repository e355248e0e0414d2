package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.TaskJson;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(description = "Race three scripted agents on a sample repository. Needs no key.")
final class DemoCommand extends Subcommand {
    @Override
    int run(Context context) throws IOException {
        Client client = context.client();
        // First the server, which makes the data folder and says what is wrong with it.
        client.connection().server();
        TaskJson queued = client.add(DemoProject.request(
                context.folders().data(), client.connection().wantedVariables()));
        context.terminal().progress("""
                Three scripts stand in for agents, each in a real worktree and sandbox. No model is called.
                One passes the check, one fails it, and one runs out of time.
                Watch them at %s
                """.formatted(page(client, queued)));
        TaskJson task = Follower.toEnd(context, queued);
        print(context, task);
        if (!json) {
            context.terminal().result("Compare them at " + page(client, task));
        }
        return task.succeeded() ? 0 : 1;
    }

    private static String page(Client client, TaskJson task) {
        return client.signInUrl().replace("/?", "/tasks/" + task.id() + "/compare?");
    }
}
