package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.http.Services;
import dev.coppice.webui.page.Assets;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;

/** The routes of the web UI. */
public final class Pages {
    private static final int LARGEST_FORM_BYTES = 4 << 20;

    private Pages() {}

    /** Add these last: they answer every address that is left outside the API. */
    public static void mount(Router router, Services services) {
        Board board = new Board(services.tasks());
        TaskPages tasks = new TaskPages(services);
        DiffPages diffs = new DiffPages(services.tasks());
        ChangeStream changes = new ChangeStream();
        services.changes().subscribe(changes::changed);

        router.get("/").handler(Reply.from(board::show));
        router.get("/events").handler(changes::open);
        router.get("/assets/:name").blockingHandler(Pages::asset, false);
        router.get("/tasks/new").handler(Reply.from(context -> tasks.emptyForm()));
        router.post("/tasks")
                .handler(BodyHandler.create(false).setBodyLimit(LARGEST_FORM_BYTES))
                .handler(Reply.from(tasks::add));
        router.get("/tasks/:id").handler(Reply.from(tasks::show));
        router.post("/tasks/:id/cancel").handler(Reply.from(tasks::cancel));
        router.post("/tasks/:id/retry").handler(Reply.from(tasks::retry));
        router.get("/tasks/:id/diff").handler(Reply.from(diffs::files));
        router.get("/tasks/:id/diff/:file").handler(Reply.from(diffs::lines));
        router.getWithRegex("/(?!api/).*").handler(Reply.from(context -> {
            throw Refusal.notFound("There is no page at this address.");
        }));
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
