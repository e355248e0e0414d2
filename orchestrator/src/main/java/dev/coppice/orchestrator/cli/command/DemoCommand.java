package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.starter.DemoProject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Race three scripted agents on a sample repository. Needs no key.")
final class DemoCommand extends Subcommand {
    private static final String RACE = """
            Three scripts stand in for agents, each in a real worktree and sandbox. No model is called.
            One rewrites the tests to pass, one fails the check, and one fixes the fault.
            """;
    private static final String LOOP = """
            A script stands in for an agent, with one idea for each round. No model is called.
            The measurement is real: the steps that a shell takes to count primes.
            """;

    @Option(names = "--improve", description = "Show a loop of scripted experiments instead.")
    boolean improve;

    @Override
    int run(CommandContext context) throws IOException {
        ApiClient client = context.client();
        // First the server, which makes the data folder and says what is wrong with it.
        client.connection().server();
        Path data = context.folders().data();
        Map<String, String> variables = client.connection().wantedVariables();
        TaskJson queued =
                client.add(improve ? DemoProject.loop(data, variables) : DemoProject.request(data, variables));
        String page = client.signInUrl("/tasks/" + queued.id() + (improve ? "" : "/compare"));
        context.terminal().progress((improve ? LOOP : RACE) + "Watch at " + page + "\n");
        int exitCode = followToEnd(context, queued);
        if (!json) {
            context.terminal().result((improve ? "See the rounds at " : "Compare them at ") + page);
        }
        return exitCode;
    }
}
