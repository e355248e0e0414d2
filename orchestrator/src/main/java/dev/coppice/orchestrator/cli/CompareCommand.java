package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.ComparisonJson;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(description = "Rank a task's attempts, and show them side by side.")
final class CompareCommand extends IdCommand {
    @Override
    int run(Context context) throws IOException {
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
