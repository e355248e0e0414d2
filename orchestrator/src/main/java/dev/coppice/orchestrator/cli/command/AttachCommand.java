package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.client.PollDelay;
import dev.coppice.orchestrator.cli.render.TaskReport;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.terminal.Pseudoterminal;
import dev.coppice.worker.terminal.UserTerminalOffer;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;

@Command(description = "Take over: open the agent's own screen on an attempt's conversation. Leaving saves the work.")
final class AttachCommand extends TaskIdSubcommand {
    private static final int POLL_MILLIS = 25;
    private static final int POLLS_PER_REQUEST = 40;
    // A killed agent leaves its colours, hidden cursor, mouse reports, paste and key modes behind.
    private static final String RESET = "\033[0m\033[?25h\033[?1000;1002;1003;1004;1006;2004l\033[<u";

    @Override
    int run(CommandContext context) throws IOException {
        if (!Pseudoterminal.isPossible()) {
            throw Refusal.badInput("attach needs a terminal; from a script, use `coppice reply`");
        }
        ApiClient client = context.client();
        List<AttemptJson> named = client.task(id).named(id);
        if (named.size() != 1) {
            throw Refusal.badInput("task " + id + " has " + named.size() + " attempts; name one, such as " + id + ".1");
        }
        String attempt = named.get(0).id();
        UserTerminalOffer terminal = new UserTerminalOffer(context.folders().terminal(attempt));
        Closeable offer = terminal.offer(context.environment().getOrDefault("TERM", "xterm"))
                .orElseThrow(() -> Refusal.badInput(attempt + " is attached already; leave that screen first"));
        TaskJson task;
        try (offer) {
            AttemptJson begun = client.attach(attempt).named(attempt).get(0);
            int turn =
                    begun.turn() + (begun.turns().get(begun.turns().size() - 1).kind() == TurnKind.ATTACH ? 0 : 1);
            context.terminal()
                    .progress((turn > begun.turn() ? "Stopping its turn, and opening " : "Opening ") + begun.agent()
                            + " on " + attempt + ". Leave it to save the work.");
            client.connection().follow();
            task = show(context, terminal, attempt, turn);
        }
        AttemptJson after = task.named(attempt).get(0);
        if (after.state() == StateName.RUNNING
                && after.turns().get(after.turns().size() - 1).nextReply() == null) {
            try (ProgressFollower follower = new ProgressFollower(context, List.of(attempt))) {
                task = follower.await(task, attempt);
            }
        }
        if (json) {
            context.terminal().json(task);
        } else {
            new TaskReport(context.terminal()).outcome(task, attempt);
        }
        AttemptJson last = task.named(attempt).get(0);
        return last.state() == StateName.DONE || !last.ended() ? 0 : 1;
    }

    private static TaskJson show(CommandContext context, UserTerminalOffer terminal, String attempt, int turn)
            throws IOException {
        if (waitWhile(() -> !terminal.isWanted(), context.client(), attempt, turn)) {
            Pseudoterminal screen =
                    new Pseudoterminal(terminal.folder(), SandboxHostPrograms.find(context.environment()));
            try (screen) {
                waitWhile(terminal::isWanted, context.client(), attempt, turn);
            }
            System.out.print(RESET);
            System.out.flush();
            context.terminal().progress("Saving the work…");
        }
        return context.client().task(attempt);
    }

    /** False if the turn ended first, or waits for something. Asking also brings back a server that has died. */
    private static boolean waitWhile(BooleanSupplier condition, ApiClient client, String attempt, int turn) {
        for (int polls = 1; condition.getAsBoolean(); polls++) {
            PollDelay.millis(POLL_MILLIS);
            if (polls % POLLS_PER_REQUEST == 0) {
                AttemptJson now = client.task(attempt).named(attempt).get(0);
                if (now.ended() || now.turn() > turn || now.state() == StateName.WAITING) {
                    return false;
                }
            }
        }
        return true;
    }
}
