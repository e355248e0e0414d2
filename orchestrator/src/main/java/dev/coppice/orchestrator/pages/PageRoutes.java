package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.AccessGuard;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.webui.page.Assets;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.ProblemPage;
import dev.coppice.worker.spec.AmountFormat;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.List;

/** The routes of the web UI. Mount them last: they answer every address that is left outside the API. */
public record PageRoutes(TaskUpdateFeed feed, List<RouteGroup> groups) implements RouteGroup {
    private static final int LARGEST_FORM_BYTES = 4 << 20;

    @Override
    public void mount(Router router) {
        TaskUpdateStream changes = new TaskUpdateStream();
        feed.view(changes::changed);
        router.routeWithRegex("/(?!api/|fleet/).*").failureHandler(PageRoutes::tooLarge);
        // Before the API's own handler, which was mounted earlier.
        router.route("/api/v1/tasks/*").order(-1).failureHandler(PageRoutes::refuse);
        router.get("/events").handler(changes::open);
        router.get("/assets/:name").blockingHandler(PageRoutes::asset, false);
        groups.forEach(group -> group.mount(router));
        router.getWithRegex("/(?!api/).*").handler(PageResponse.from(context -> {
            throw Refusal.notFound("There is no page at this address.");
        }));
    }

    static BodyHandler form() {
        return BodyHandler.create(false).setBodyLimit(LARGEST_FORM_BYTES);
    }

    /** The dialogs act through the API, and show its refusals. */
    private static void refuse(RoutingContext context) {
        if (context.failure() instanceof Refusal refusal
                && context.request().getHeader(AccessGuard.KEY_HEADER) != null
                && !context.response().headWritten()) {
            JsonResponses.error(
                    context, refusal.kind().status(), refusal.message().forPages());
        } else {
            context.next();
        }
    }

    private static void tooLarge(RoutingContext context) {
        if (context.statusCode() != 413) {
            context.next();
            return;
        }
        String message =
                "The form is larger than " + AmountFormat.size(LARGEST_FORM_BYTES) + "; go back and shorten its text.";
        new PageResponse.Page(413, PageRenderer.problem(new ProblemPage("That cannot be done", message)))
                .send(context.response());
    }

    private static void asset(RoutingContext context) {
        Assets.find(context.pathParam("name"))
                .ifPresentOrElse(
                        asset -> context.response()
                                .putHeader("Content-Type", asset.contentType())
                                .putHeader("Cache-Control", "private, max-age=31536000, immutable")
                                .end(asset.text()),
                        context::next);
    }
}
