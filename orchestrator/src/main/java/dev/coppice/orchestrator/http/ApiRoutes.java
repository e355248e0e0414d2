package dev.coppice.orchestrator.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.List;

/** The routes of openapi.yaml, with what they all share: how bodies are read and failures answered. */
public record ApiRoutes(List<RouteGroup> groups) implements RouteGroup {
    static final long LARGEST_BODY = 16L << 20;

    @Override
    public void mount(Router router) {
        // `curl -d` calls its JSON a form, which would then be decoded as one and fail on a % or a long prompt.
        router.route("/api/*").handler(context -> {
            context.request().headers().remove(HttpHeaders.CONTENT_TYPE);
            context.next();
        });
        router.route("/api/*")
                .handler(BodyHandler.create(false).setBodyLimit(LARGEST_BODY))
                .failureHandler(JsonResponses::failure);
        groups.forEach(group -> group.mount(router));
        router.route("/api/*")
                .last()
                .handler(context ->
                        JsonResponses.error(context, 404, "there is no such route; /api/v1/openapi.json lists them"));
    }
}
