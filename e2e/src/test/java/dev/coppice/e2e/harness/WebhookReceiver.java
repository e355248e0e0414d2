package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records the notifications that are posted to it. */
public final class WebhookReceiver implements AutoCloseable {
    private final List<JsonNode> accepted = new CopyOnWriteArrayList<>();
    private final List<JsonNode> refused = new CopyOnWriteArrayList<>();
    private final Loopback server = new Loopback(this::receive);
    private volatile boolean failing;

    public String url() {
        return server.origin() + "/hook";
    }

    /** While set, every delivery gets a 500. */
    public void failing(boolean value) {
        failing = value;
    }

    public List<JsonNode> refused() {
        return List.copyOf(refused);
    }

    public List<JsonNode> accepted() {
        return List.copyOf(accepted);
    }

    /** The first accepted notification about a task. */
    public JsonNode await(String taskId) {
        return Waiting.eventually()
                .until(
                        () -> accepted.stream()
                                .filter(event -> event.at("/task/id").asText().equals(taskId))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private void receive(HttpExchange exchange) throws IOException {
        boolean refuse = failing;
        (refuse ? refused : accepted)
                .add(Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
        Loopback.reply(exchange, refuse ? 500 : 200, "text/plain", refuse ? "try later" : "thanks");
    }

    @Override
    public void close() {
        server.close();
    }
}
