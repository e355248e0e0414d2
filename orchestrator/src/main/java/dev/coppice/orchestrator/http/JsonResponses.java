package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.ErrorJson;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.AmountFormat;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a route's blocking work off the event loop, and words its answer or failure as JSON. */
public final class JsonResponses {
    private static final Logger LOG = LoggerFactory.getLogger(JsonResponses.class);

    private JsonResponses() {}

    /** A route's blocking work. */
    @FunctionalInterface
    public interface Work<T> {
        T run(RoutingContext context) throws IOException;
    }

    public static Handler<RoutingContext> json(int status, Work<Object> work) {
        return context -> blocking(context, ignored -> Json.write(work.run(context)))
                .onSuccess(json -> send(context, status, json));
    }

    public static <T> Future<T> blocking(RoutingContext context, Work<T> work) {
        return context.vertx().executeBlocking(() -> work.run(context), false).onFailure(context::fail);
    }

    public static void failure(RoutingContext context) {
        if (context.response().headWritten()) {
            context.response().reset();
        } else if (context.failure() instanceof Refusal refusal) {
            send(context, refusal.kind().status(), Json.write(new ErrorJson(refusal.getMessage(), refusal.login())));
        } else if (context.statusCode() == 413) {
            error(
                    context,
                    413,
                    "the request is larger than " + AmountFormat.size(ApiRoutes.LARGEST_BODY) + "; send less at once");
        } else if (context.statusCode() >= 400 && context.statusCode() < 500) {
            error(context, context.statusCode(), "the request is malformed; /api/v1/openapi.json lists the routes");
        } else {
            LOG.error("{} {} failed", context.request().method(), context.normalizedPath(), context.failure());
            error(
                    context,
                    500,
                    "the server failed ("
                            + TerminalText.line(
                                    ExceptionUtils.getRootCause(context.failure())
                                            .toString(),
                                    200) + "); run/server.log in the data folder has more");
        }
    }

    public static void error(RoutingContext context, int status, String message) {
        send(context, status, Json.write(new ErrorJson(message, null)));
    }

    static void send(RoutingContext context, int status, String json) {
        context.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .end(json);
    }
}
