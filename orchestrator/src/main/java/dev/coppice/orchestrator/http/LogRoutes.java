package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.worker.turn.AttemptStorage;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.nio.file.Path;

/** The route that reads an attempt's log, a slice at a time. */
public record LogRoutes(TaskQueries tasks, AttemptStorage storage) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/tasks/:id/log")
                .handler(LongPoll.until(context ->
                        tasks.hasEnded(id(context)) || slice(context).bytes().length() > 0))
                .handler(this::log);
    }

    private record LogAnswer(LogSlice slice, boolean ended) {
        void send(HttpServerResponse response) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                    .putHeader("Coppice-Offset", Long.toString(slice.offset()))
                    .putHeader(
                            "Coppice-Next-Offset",
                            Long.toString(slice.offset() + slice.bytes().length()))
                    .putHeader("Coppice-Ended", Boolean.toString(ended && slice.atEnd()))
                    .end(slice.bytes());
        }
    }

    private void log(RoutingContext context) {
        JsonResponses.blocking(context, ignored -> {
                    // Asked first, so that nothing written before the ending is missed.
                    boolean ended = tasks.hasEnded(id(context));
                    return new LogAnswer(slice(context), ended);
                })
                .onSuccess(answer -> answer.send(context.response()));
    }

    private LogSlice slice(RoutingContext context) throws IOException {
        Path file = storage.log(tasks.attempt(id(context)).id().toString(), RequestParser.flag(context, "raw"));
        return LogSlice.read(file, RequestParser.number(context, "offset").orElse(0L));
    }

    private static String id(RoutingContext context) {
        return context.pathParam("id");
    }
}
