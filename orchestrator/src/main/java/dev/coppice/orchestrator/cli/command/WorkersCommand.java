package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "List the workers, make a token for one, or revoke it.")
final class WorkersCommand extends Subcommand {
    @Parameters(index = "0", arity = "0..1", paramLabel = "list|add|revoke", description = "The default is list.")
    String action = "list";

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The worker.")
    String name = "";

    @Override
    int run(CommandContext context) {

        if (action.matches("add|revoke") && !name.matches("[A-Za-z0-9][\\w.-]*")) {
            throw Refusal.badInput(action
                    + " needs a worker's name, of letters, digits, dots and dashes; write it like `coppice workers "
                    + action + " vm1`");
        }
        switch (action) {
            case "list" -> list(context, context.client().workers());
            case "revoke" -> list(context, context.client().revokeWorker(name));
            case "add" -> {
                FleetJson.Enrolment added = context.client().addWorker(name);
                if (json) {
                    context.terminal().json(added);
                } else {
                    context.terminal().result(String.valueOf(added.token()));
                    context.terminal()
                            .progress("This token is shown once. Put it into a file on " + name
                                    + ", for `coppice worker --token-file`.");
                }
            }
            default -> throw noSuchAction("workers", action, "list", "add", "revoke");
        }
        return 0;
    }

    private void list(CommandContext context, FleetJson fleet) {
        if (json) {
            context.terminal().json(fleet);
            return;
        }
        List<List<String>> rows = new ArrayList<>(List.of(List.of("NAME", "STATE", "RUNNING", "LABELS")));
        fleet.workers()
                .forEach(worker -> rows.add(List.of(
                        worker.name(),
                        worker.state().label(),
                        worker.running() + " of " + worker.slots(),
                        String.join(", ", worker.labels()))));
        context.terminal()
                .result(
                        rows.size() > 1
                                ? TerminalFormat.table(rows)
                                : "There is no worker. docs/fleet.md says how to add one.");
        fleet.troubles().forEach(trouble -> context.terminal().progress("warning: " + trouble));
    }
}
