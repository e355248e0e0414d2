package dev.coppice.orchestrator.keys;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import dev.coppice.orchestrator.outbound.OutboundRequestOptions;
import dev.coppice.worker.threads.VertxFactory;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionException;

/** Trades a refresh token for new tokens. No failure quotes the answer, which may hold one. */
final class TokenEndpoint {
    /** Well under the time after which a CLI takes a lock for abandoned. */
    private static final int LIMIT_SECONDS = 30;

    /** The provider will never take this refresh token. */
    static final class Rejected extends IOException {
        private static final long serialVersionUID = 1;

        Rejected(String message) {
            super(message);
        }
    }

    private record Answer(int status, String body) {}

    private TokenEndpoint() {}

    static JsonNode refresh(LoginFileFormat login, String refreshToken, Map<String, String> environment)
            throws IOException {
        URI url = requireNonNull(login.tokenUrl());
        Map<String, String> grant = Map.of(
                "grant_type",
                "refresh_token",
                "refresh_token",
                refreshToken,
                "client_id",
                requireNonNull(login.clientId()));
        Answer answer = post(url, Json.write(grant), environment);
        String summary = url.getHost() + " answered HTTP " + answer.status();
        if (answer.status() != 200) {
            throw answer.status() == 400 || answer.status() == 401 ? new Rejected(summary) : new IOException(summary);
        }
        JsonNode tokens;
        try {
            tokens = Json.MAPPER.readTree(answer.body());
        } catch (IOException notJson) {
            tokens = Json.MAPPER.missingNode();
        }
        if (tokens.path("access_token").asText("").isEmpty()) {
            throw new IOException(summary + " without a token");
        }
        return tokens;
    }

    private static Answer post(URI url, String json, Map<String, String> environment) throws IOException {
        RequestOptions options = OutboundRequestOptions.to(
                        HttpMethod.POST, url, Duration.ofSeconds(LIMIT_SECONDS), environment)
                .putHeader("Content-Type", "application/json");
        // Its own, so that a server that shuts down does not cut the request. Refreshes are hours apart.
        Vertx vertx = VertxFactory.create(1);
        HttpClient client = vertx.createHttpClient(new HttpClientOptions().setKeepAlive(false));
        try {
            // Ignores interrupts: the request spends the refresh token, so losing the answer would log the user out.
            return client.request(options)
                    .compose(request -> request.send(json)
                            .compose(response ->
                                    response.body().map(body -> new Answer(response.statusCode(), body.toString()))))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .orTimeout(LIMIT_SECONDS, SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw new IOException("no answer from " + url.getHost(), e);
        } finally {
            vertx.close();
        }
    }
}
