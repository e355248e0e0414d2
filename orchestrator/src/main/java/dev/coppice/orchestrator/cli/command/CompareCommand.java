package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.cli.render.ComparisonReport;
import dev.coppice.orchestrator.cli.render.Pager;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(description = "Rank a task's attempts, and show them side by side.")
final class CompareCommand extends TaskIdSubcommand {
    @Override
    int run(CommandContext context) throws IOException {
        ComparisonJson comparison = context.client().comparison(id);
        if (json) {
            context.terminal().json(comparison);
        } else {
            Pager pager = new Pager(context.terminal(), context.environment());
            pager.show(new ComparisonReport(comparison, pager.newText()).write());
        }
        return 0;
    }
}
