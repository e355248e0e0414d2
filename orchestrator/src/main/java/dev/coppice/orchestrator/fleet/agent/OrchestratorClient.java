package dev.coppice.orchestrator.fleet.agent;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.coppice.orchestrator.api.ErrorJson;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.settings.TrustedCertificates;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** A worker's calls to its orchestrator. An IOException other than {@link Refused} is worth another try. Every call blocks. */
final class OrchestratorClient {
    private static final Duration TO_ANSWER = Duration.ofSeconds(30);
    private static final Duration TO_IMPORT = Duration.ofMinutes(2);
    private static final Duration TO_PACK = Duration.ofMinutes(20);
    private static final long SLOWEST_BYTES_A_SECOND = 100_000;

    private final HttpClient client;
    private final URI origin;
    private final String token;
    private final String instance;
    private final CompletableFuture<String> revoked = new CompletableFuture<>();

    /** The orchestrator has answered, and will not change its mind. */
    static final class Refused extends IOException {
        private final int status;

        Refused(int status, String message) {
            super(message);
            this.status = status;
        }

        /** Whether the job is no longer wanted from this worker. */
        boolean isFinal() {
            return status == 401 || status == 404;
        }
    }

    OrchestratorClient(URI origin, String token, String instance, @Nullable Path ca) {
        this.origin = origin;
        this.token = token;
        this.instance = instance;
        try {
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, new TrustManager[] {TrustedCertificates.in(ca)}, null);
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(Duration.ofSeconds(10))
                    .sslContext(tls)
                    .build();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Completes, with the orchestrator's words, once the token has been refused. */
    CompletableFuture<String> revoked() {
        return revoked;
    }

    FleetMessages.Welcome hello(FleetMessages.Hello hello) throws IOException, InterruptedException {
        return post("/hello", hello, TO_ANSWER, FleetMessages.Welcome.class);
    }

    FleetMessages.Claim claim(String job) throws IOException, InterruptedException {
        return post("/jobs/" + job + "/claim", Map.of(), TO_ANSWER, FleetMessages.Claim.class);
    }

    FleetMessages.Received progress(String job, FleetMessages.Progress progress)
            throws IOException, InterruptedException {
        return post("/jobs/" + job + "/progress", progress, TO_ANSWER, FleetMessages.Received.class);
    }

    FleetMessages.Receipt deliver(String job, FleetMessages.Delivery delivery)
            throws IOException, InterruptedException {
        return post("/jobs/" + job + "/result", delivery, TO_IMPORT, FleetMessages.Receipt.class);
    }

    void download(String job, String what, Object body, Path file) throws IOException, InterruptedException {
        Files.deleteIfExists(file);
        int status = send(json("/jobs/" + job + "/" + what, body), HttpResponse.BodyHandlers.ofFile(file), TO_PACK)
                .statusCode();
        requireSuccess(status, status == 200 ? "" : Files.readString(file));
    }

    void upload(String job, String what, Path file) throws IOException, InterruptedException {
        HttpRequest.Builder request = request("/jobs/" + job + "/" + what).PUT(HttpRequest.BodyPublishers.ofFile(file));
        text(request, TO_ANSWER.plusSeconds(Files.size(file) / SLOWEST_BYTES_A_SECOND));
    }

    /** An answer that cannot be read is a proxy's, and so is worth another try. */
    private <T> T post(String route, Object body, Duration limit, Class<T> type)
            throws IOException, InterruptedException {
        String answer = text(json(route, body), limit);
        try {
            return Json.MAPPER.readValue(answer, type);
        } catch (JsonProcessingException e) {
            throw new IOException(origin + " gave an answer that is not the orchestrator's", e);
        }
    }

    private String text(HttpRequest.Builder request, Duration limit) throws IOException, InterruptedException {
        HttpResponse<String> response = send(request, HttpResponse.BodyHandlers.ofString(), limit);
        requireSuccess(response.statusCode(), response.body());
        return response.body();
    }

    private HttpRequest.Builder json(String route, Object body) {
        return request(route)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)));
    }

    private HttpRequest.Builder request(String route) {
        return HttpRequest.newBuilder(origin.resolve(FleetMessages.PREFIX + route))
                .header("Authorization", "Bearer " + token)
                .header(FleetMessages.INSTANCE_HEADER, instance);
    }

    /** The limit covers the answer's body too, which the client's own does not. */
    private <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> handler, Duration limit)
            throws IOException, InterruptedException {
        CompletableFuture<HttpResponse<T>> answer = client.sendAsync(request.build(), handler);
        try {
            return answer.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(
                    "cannot reach the orchestrator at " + origin + " (" + requireNonNullElse(e.getCause(), e) + ")", e);
        } finally {
            answer.cancel(true);
        }
    }

    /** Only the orchestrator's own refusal is one. A proxy in between may answer anything while it is down. */
    private void requireSuccess(int status, String body) throws IOException {
        if (status < 300) {
            return;
        }
        if (!body.startsWith("{\"error\":")) {
            throw new IOException(
                    origin + " answered " + status + ", and may not be the orchestrator's port for workers");
        }
        String message = Json.MAPPER.readValue(body, ErrorJson.class).error();
        if (status == 401) {
            revoked.complete(message);
        }
        throw status < 500 ? new Refused(status, message) : new IOException(message);
    }
}
