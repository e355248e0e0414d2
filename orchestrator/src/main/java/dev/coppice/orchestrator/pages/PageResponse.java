package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.ProblemPage;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a route of the UI answers. */
sealed interface PageResponse {
    Logger LOG = LoggerFactory.getLogger(PageResponse.class);

    /** A page, or part of one. */
    record Page(int status, String html) implements PageResponse {
        @Override
        public void send(HttpServerResponse response) {
            response.setStatusCode(status)
                    .putHeader("Content-Type", PageRenderer.CONTENT_TYPE)
                    .end(html);
        }
    }

    /** Where to look after a write. */
    record SeeOther(String path) implements PageResponse {
        @Override
        public void send(HttpServerResponse response) {
            response.setStatusCode(303).putHeader("Location", path).end();
        }
    }

    /** A write that a page sent in the background. The page refreshes itself. */
    record Done() implements PageResponse {
        @Override
        public void send(HttpServerResponse response) {
            response.setStatusCode(204).end();
        }
    }

    /** Facts for a page's script. */
    record Data(Object value) implements PageResponse {
        @Override
        public void send(HttpServerResponse response) {
            response.putHeader("Content-Type", "application/json").end(Json.write(value));
        }
    }

    void send(HttpServerResponse response);

    static PageResponse ok(String html) {
        return new Page(200, html);
    }

    /** Runs the route off the event loop, and shows its failure as a page. */
    static Handler<RoutingContext> from(JsonResponses.Work<PageResponse> route) {
        return context -> context.vertx()
                .executeBlocking(() -> route.run(context), false)
                .otherwise(PageResponse::problem)
                .onSuccess(reply -> reply.send(context.response()));
    }

    private static PageResponse problem(Throwable failure) {
        if (failure instanceof Refusal refusal) {
            String title = refusal.kind() == Refusal.Kind.NOT_FOUND ? "Not found" : "That cannot be done";
            return new Page(
                    refusal.kind().status(),
                    PageRenderer.problem(
                            new ProblemPage(title, refusal.message().forPages())));
        }
        LOG.error("A page failed", failure);
        return new Page(
                500,
                PageRenderer.problem(
                        new ProblemPage("Something broke", "run/server.log in the data folder has the cause.")));
    }
}
