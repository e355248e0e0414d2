package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** An OAuth token endpoint whose refresh tokens work once. Tokens are numbered, and the first is 0. */
public final class TokenServer implements AutoCloseable {
    private final Loopback server = new Loopback(this::refresh);
    private final List<JsonNode> requests = new ArrayList<>();
    private int generation;
    private volatile Runnable beforeAnswering = () -> {};

    public static String accessToken(int number) {
        return "made-up-7f3a9c-access-" + number;
    }

    public static String refreshToken(int number) {
        return "made-up-7f3a9c-refresh-" + number;
    }

    public String url() {
        return server.origin() + "/oauth/token";
    }

    public synchronized List<JsonNode> requests() {
        return List.copyOf(requests);
    }

    public synchronized void reset() {
        requests.clear();
        generation = 0;
        beforeAnswering = () -> {};
    }

    /** Runs before each answer. */
    public void beforeAnswering(Runnable action) {
        beforeAnswering = action;
    }

    private synchronized void refresh(HttpExchange exchange) throws IOException {
        beforeAnswering.run();
        JsonNode request = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        requests.add(request);
        if (!request.path("grant_type").asText().equals("refresh_token")
                || !request.path("refresh_token").asText().equals(refreshToken(generation))) {
            Loopback.reply(exchange, 400, "application/json", Json.object("error", "invalid_grant"));
            return;
        }
        generation++;
        Loopback.reply(
                exchange,
                200,
                "application/json",
                Json.object(
                        "access_token",
                        accessToken(generation),
                        "refresh_token",
                        refreshToken(generation),
                        "expires_in",
                        28_800));
    }

    @Override
    public void close() {
        server.close();
    }
}
