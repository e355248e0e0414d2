package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.cli.client.ApiClient;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Print an attempt's log.")
final class LogCommand extends TaskIdSubcommand {
    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the attempt ends.")
    boolean follow;

    @Option(names = "--raw", description = "The agent's own stream, not its readable form.")
    boolean raw;

    record Report(String id, String log) {}

    @Override
    int run(CommandContext context) {
        // A task's id stops standing for its attempt if the task is retried meanwhile.
        List<AttemptJson> named = context.client().task(id).named(id);
        String attempt = named.size() == 1 ? named.get(0).id() : id;
        if (follow) {
            try (ProgressFollower follower = new ProgressFollower(context, List.of(attempt))) {
                follower.explainDelay(named);
                copy(context, attempt);
            }
        } else {
            copy(context, attempt);
        }
        return 0;
    }

    private void copy(CommandContext context, String attempt) {
        StringBuilder whole = new StringBuilder();
        Consumer<String> sink = json ? whole::append : context.terminal()::resultPart;
        long offset = 0;
        boolean more = true;
        while (more) {
            ApiClient.LogPart part = context.client().log(attempt, offset, raw, follow);
            sink.accept(part.text());
            more = !part.ended() && (follow || part.next() > offset);
            offset = part.next();
        }
        if (json) {
            context.terminal().json(new Report(attempt, whole.toString()));
        }
    }
}
