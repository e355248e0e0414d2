package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.scheduler.QueueHealthAndMetrics;
import dev.coppice.worker.filesystem.BundledFiles;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;

/** The routes by which the server describes itself. */
public record HealthAndMetricsRoutes(QueueHealthAndMetrics monitor, PrometheusMetrics metrics) implements RouteGroup {

    @Override
    public void mount(Router router) {
        router.get("/api/v1/health")
                .handler(context -> JsonResponses.blocking(context, ignored -> monitor.health())
                        .onSuccess(health ->
                                JsonResponses.send(context, health.healthy() ? 200 : 503, Json.write(health))));
        router.get("/api/v1/metrics")
                .handler(context -> JsonResponses.blocking(context, ignored -> metrics.read())
                        .onSuccess(text -> context.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, PrometheusMetrics.CONTENT_TYPE)
                                .end(text)));
        router.get("/api/v1/openapi.json")
                .handler(JsonResponses.json(
                        200,
                        context ->
                                Json.MAPPER.readTree(BundledFiles.text(HealthAndMetricsRoutes.class, "openapi.json"))));
    }
}
