package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ScoreboardRowJson;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(description = "Show how each agent and model has done in your tasks.")
final class ScoreboardCommand extends Subcommand {
    @Override
    int run(CommandContext context) {
        List<ScoreboardRowJson> scores = context.client().scoreboard();
        if (json) {
            context.terminal().json(scores);
        } else if (scores.isEmpty()) {
            context.terminal().progress("No attempt has ended yet.");
        } else {
            List<List<String>> rows = new ArrayList<>(
                    List.of(List.of("AGENT", "ATTEMPTS", "PASSED", "FIRST", "ACCEPTED", "MEDIAN TIME", "MEDIAN COST")));
            scores.forEach(score -> rows.add(List.of(
                    TerminalText.line(score.name(), 60),
                    Integer.toString(score.attempts()),
                    AttemptFigureFormatter.share(score.passed(), score.checked()),
                    AttemptFigureFormatter.share(score.first(), score.races()),
                    AttemptFigureFormatter.share(score.accepted(), score.attempts()),
                    score.medianSeconds() == null
                            ? "unknown"
                            : TerminalFormat.duration(Math.round(score.medianSeconds())),
                    score.medianCostUsd() == null ? "unknown" : AttemptFigureFormatter.cost(score.medianCostUsd()))));
            context.terminal().result(TerminalFormat.table(rows));
        }
        return 0;
    }
}
