package dev.coppice.orchestrator.forge.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.outbound.ConnectionFailureExplainer;
import dev.coppice.orchestrator.outbound.OutboundRequestOptions;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends one request and reads its answer, within limits of time and size. Blocks. */
record ForgeTransport(HttpClient client, Supplier<Map<String, String>> environment) {
    private static final Duration LIMIT = Duration.ofSeconds(60);
    private static final int MOST_BYTES = 32 << 20;
    private static final int LOG_BYTES = 8000;

    /** {@code tail} keeps only the end of the answer, and lets it come from another origin. */
    record Request(HttpMethod method, URI url, @Nullable Object body, boolean tail) {
        Request to(URI next) {
            return new Request(method, next, body, tail);
        }
    }

    /** {@code own} says that it goes to the forge itself, whose silence any other request would meet too. */
    ForgeResponse send(Request request, Map<String, String> headers, boolean own) throws IOException {
        URI url = request.url();
        RequestOptions options = OutboundRequestOptions.to(request.method(), url, LIMIT, environment.get());
        headers.forEach(options::putHeader);
        Object body = request.body();
        if (body != null) {
            options.putHeader("Content-Type", "application/json");
        }
        Future<HttpClientRequest> opened = client.request(options);
        try {
            return opened.compose(open -> (body == null ? open.send() : open.send(Json.write(body)))
                            .compose(response -> read(url, response, request.tail())))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .get(LIMIT.toMillis(), MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            opened.onSuccess(open -> open.connection().close());
            throw new ForgeFailure(ConnectionFailureExplainer.explain(e, "the forge", LIMIT), own ? 0 : 502);
        } catch (InterruptedException e) {
            opened.onSuccess(open -> open.connection().close());
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the forge");
        }
    }

    private static Future<ForgeResponse> read(URI url, HttpClientResponse response, boolean tail) {
        AtomicReference<Buffer> body = new AtomicReference<>(Buffer.buffer());
        response.exceptionHandler(reportedByEnd -> {});
        response.handler(chunk -> {
            Buffer all = requireNonNull(body.get()).appendBuffer(chunk);
            if (tail && all.length() > LOG_BYTES) {
                body.set(all.getBuffer(all.length() - LOG_BYTES, all.length()));
            } else if (all.length() > MOST_BYTES) {
                response.request().reset();
            }
        });
        return response.end()
                .map(ended ->
                        new ForgeResponse(url, response.statusCode(), response.headers(), requireNonNull(body.get())));
    }
}
