package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.QueueJson;
import picocli.CommandLine.Command;

/** The commands that pause and resume the queue. */
abstract class PauseOrResumeCommand extends Subcommand {
    final int report(CommandContext context, QueueJson queue) {
        if (json) {
            context.terminal().json(queue);
        } else {
            String state = queue.paused()
                    ? "The queue is paused"
                    : queue.reason() == null ? "The queue is open" : "The queue holds back (" + queue.reason() + ")";
            context.terminal()
                    .result(state + ": " + queue.running() + " running, " + queue.queued() + " queued, "
                            + queue.waiting() + " waiting.");
        }
        return 0;
    }

    @Command(description = "Start no more attempts. Those that run go on.")
    static final class Pause extends PauseOrResumeCommand {
        @Override
        int run(CommandContext context) {
            return report(context, context.client().pause());
        }
    }

    @Command(description = "End a pause, lift today's cost cap, or try again whatever waits.")
    static final class Resume extends PauseOrResumeCommand {
        @Override
        int run(CommandContext context) {
            return report(context, context.client().resume());
        }
    }
}
