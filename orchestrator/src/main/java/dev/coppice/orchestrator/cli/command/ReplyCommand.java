package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ReplyRequest;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TurnJson;
import dev.coppice.orchestrator.cli.input.FileOrStdinReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Give an attempt more instructions for its next turn, or approve its plan.")
final class ReplyCommand extends TaskIdSubcommand {
    @Parameters(index = "1", arity = "0..1", paramLabel = "TEXT", description = "What the agent should do next.")
    @Nullable
    String text;

    @Option(names = "--prompt-file", paramLabel = "FILE", description = "Read the text from a file; - is stdin.")
    @Nullable
    String file;

    @Option(names = "--approve", description = "Carry out the attempt's plan.")
    boolean approve;

    @Override
    int run(CommandContext context) {
        String prompt = FileOrStdinReader.prompt(text, file);
        TaskJson task = context.client()
                .reply(
                        id,
                        new ReplyRequest(
                                prompt, approve, context.client().connection().wantedVariables(), false));
        String attempt = task.named(id).get(0).id();
        List<TurnJson> turns = task.named(id).get(0).turns();
        boolean kept = turns.get(turns.size() - 1).nextReply() != null;
        if (json) {
            context.terminal().json(task);
        } else {
            context.terminal().result(attempt);
            context.terminal()
                    .progress((kept ? "Kept for when this turn ends." : "Queued.") + " Follow it with `coppice log -f "
                            + attempt + "`.");
        }
        return 0;
    }
}
