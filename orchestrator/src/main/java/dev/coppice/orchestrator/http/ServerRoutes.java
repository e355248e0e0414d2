package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.doctor.Doctor;
import dev.coppice.orchestrator.keys.UserEnvironment;
import io.vertx.ext.web.Router;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The routes that describe, examine and stop the server. {@code stop} is told whether to cancel what runs. */
public record ServerRoutes(Supplier<ServerInfo> info, Consumer<Boolean> stop, UserEnvironment user, Doctor doctor)
        implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/server").handler(JsonResponses.json(200, context -> info.get()));
        router.post("/api/v1/server/stop").handler(JsonResponses.json(200, context -> {
            stop.accept(RequestParser.flag(context, "now"));
            return info.get();
        }));
        router.post("/api/v1/environment").handler(JsonResponses.json(200, context -> {
            user.handOver(RequestParser.environment(context));
            return info.get();
        }));
        router.post("/api/v1/doctor")
                .handler(JsonResponses.json(200, context -> doctor.examine(RequestParser.environment(context))));
    }
}
