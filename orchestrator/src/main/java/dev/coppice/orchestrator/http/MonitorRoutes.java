package dev.coppice.orchestrator.http;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.worker.files.Resources;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;

/** The routes by which the server describes itself. */
final class MonitorRoutes {
    private MonitorRoutes() {}

    static void mount(Router router, Services services) {
        router.get("/api/v1/health")
                .handler(context -> Replies.blocking(
                                context, ignored -> services.vitals().health())
                        .onSuccess(health -> Replies.send(context, health.healthy() ? 200 : 503, Json.write(health))));
        router.get("/api/v1/metrics")
                .handler(context -> Replies.blocking(context, ignored -> Metrics.read(services))
                        .onSuccess(text -> context.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, Metrics.CONTENT_TYPE)
                                .end(text)));
        router.get("/api/v1/openapi.json")
                .handler(Replies.json(
                        200,
                        context -> new YAMLMapper().readTree(Resources.text(MonitorRoutes.class, "openapi.yaml"))));
    }
}
