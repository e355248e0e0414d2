package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.OpenJson;
import picocli.CommandLine.Command;

@Command(description = "Make an ordinary worktree of an attempt's branch, and print its path.")
final class OpenWorktreeCommand extends TaskIdSubcommand {
    @Override
    int run(CommandContext context) {
        OpenJson opened = context.client().open(id);
        if (json) {
            context.terminal().json(opened);
        } else {
            context.terminal().result(opened.path());
        }
        return 0;
    }
}
