package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.ScoreJson;
import dev.coppice.orchestrator.format.AttemptFigures;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.review.Scoreboard;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.ScoreView;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;

/** The page with each agent's and model's record. */
public record ScoreboardPage(Scoreboard scoreboard) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/scoreboard")
                .handler(PageResponse.from(context -> PageResponse.ok(PageRenderer.scoreboard(
                        scoreboard.scores().stream().map(ScoreboardPage::view).toList()))));
    }

    private static ScoreView view(ScoreJson score) {
        return new ScoreView(
                TerminalText.plain(score.name()),
                score.attempts(),
                AttemptFigures.share(score.passed(), score.checked()),
                AttemptFigures.share(score.first(), score.races()),
                AttemptFigures.share(score.accepted(), score.attempts()),
                TaskViews.duration(score.medianSeconds()),
                score.medianCostUsd());
    }
}
