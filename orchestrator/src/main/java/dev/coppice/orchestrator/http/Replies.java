package dev.coppice.orchestrator.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.coppice.orchestrator.api.ErrorJson;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.worker.output.TerminalText;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a route's blocking work off the event loop, and words its answer or failure as JSON. */
public final class Replies {
    private static final Logger LOG = LoggerFactory.getLogger(Replies.class);
    private static final ObjectMapper STRICT = Json.MAPPER
            .copy()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .setDefaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.SKIP));

    private Replies() {}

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

    /** An empty body reads as an empty object. A misspelt field is refused, not ignored. */
    public static <T> T body(RoutingContext context, Class<T> type) {
        String text = requireNonNullElse(context.body().asString(), "");
        try {
            return Optional.ofNullable(STRICT.readValue(text.isBlank() ? "{}" : text, type))
                    .orElseThrow(() -> Refusal.badInput("the body is null; send a JSON object"));
        } catch (JsonMappingException e) {
            String field = e.getPath().isEmpty()
                    ? "the body"
                    : "the field '"
                            + TerminalText.line(
                                    String.valueOf(e.getPath().get(0).getFieldName()), 40) + "'";
            throw Refusal.badInput(field + " is unknown or of the wrong type; docs/api.md lists the fields");
        } catch (JsonProcessingException e) {
            throw Refusal.badInput("the body is not valid JSON; send a JSON object");
        }
    }

    public static boolean flag(RoutingContext context, String name) {
        return "true".equals(context.request().getParam(name));
    }

    public static Optional<Long> number(RoutingContext context, String name) {
        return Optional.ofNullable(context.request().getParam(name)).map(text -> {
            if (!text.matches("-?\\d{1,18}")) {
                throw Refusal.badInput(name + " is not a whole number; give one");
            }
            return Long.valueOf(text);
        });
    }

    public static void failure(RoutingContext context) {
        if (context.response().headWritten()) {
            context.response().reset();
        } else if (context.failure() instanceof Refusal refusal) {
            error(context, refusal.kind().status(), refusal.getMessage());
        } else if (context.statusCode() == 413) {
            error(context, 413, "the request is too large; send less at once");
        } else if (context.statusCode() >= 400 && context.statusCode() < 500) {
            error(context, context.statusCode(), "the request is malformed; docs/api.md lists the routes");
        } else {
            LOG.error("{} {} failed", context.request().method(), context.normalizedPath(), context.failure());
            error(
                    context,
                    500,
                    "the server failed (" + TerminalText.line(rootCause(context.failure()), 200)
                            + "); run/server.log in the data folder has more");
        }
    }

    private static String rootCause(Throwable error) {
        return error.getCause() == null ? error.toString() : rootCause(error.getCause());
    }

    public static void error(RoutingContext context, int status, String message) {
        send(context, status, Json.write(new ErrorJson(message)));
    }

    private static void send(RoutingContext context, int status, String json) {
        context.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .end(json);
    }
}
