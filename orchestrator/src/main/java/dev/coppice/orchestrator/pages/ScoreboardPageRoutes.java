package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.ScoreboardRowJson;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.review.Scoreboard;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.ScoreboardRowView;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;

/** The page with each agent's and model's record. */
public record ScoreboardPageRoutes(Scoreboard scoreboard) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/scoreboard")
                .handler(PageResponse.from(
                        context -> PageResponse.ok(PageRenderer.scoreboard(scoreboard.scores().stream()
                                .map(ScoreboardPageRoutes::view)
                                .toList()))));
    }

    private static ScoreboardRowView view(ScoreboardRowJson score) {
        return new ScoreboardRowView(
                TerminalText.plain(score.name()),
                score.attempts(),
                AttemptFigureFormatter.share(score.passed(), score.checked()),
                AttemptFigureFormatter.share(score.first(), score.races()),
                AttemptFigureFormatter.share(score.accepted(), score.attempts()),
                TaskViews.duration(score.medianSeconds()),
                score.medianCostUsd());
    }
}
