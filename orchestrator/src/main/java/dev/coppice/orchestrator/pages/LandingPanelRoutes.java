package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.ResultActionRoutes;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.webui.view.BoardPage;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.Router;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The board's controls for landing a selection. */
public record LandingPanelRoutes(LandingService landings) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.post("/landings").handler(PageRoutes.form()).handler(PageResponse.from(context -> {
            MultiMap form = context.request().formAttributes();
            if (!form.contains("task")) {
                throw Refusal.badInput("tick the results to land first");
            }
            List<String> oldestFirst = new ArrayList<>(form.getAll("task"));
            Collections.reverse(oldestFirst);
            landings.acceptAll(
                    oldestFirst,
                    new AcceptRequest(
                            null, null, null, null, null, form.contains("repair") ? 1 : 0, false, false, false, null));
            return new PageResponse.Done();
        }));
        router.post("/landings/:id/cancel").handler(PageResponse.from(context -> {
            landings.cancelBatch(ResultActionRoutes.number(context));
            return new PageResponse.Done();
        }));
    }

    static BoardPage.Landing view(LandingBatchJson batch) {
        String doing = batch.results().stream()
                .filter(result -> result.review().is(ReviewState.WORKING))
                .findFirst()
                .map(result -> "; " + result.attempt() + ": " + result.review().message())
                .orElse("");
        return new BoardPage.Landing(batch.id(), batch.summary() + doing);
    }
}
