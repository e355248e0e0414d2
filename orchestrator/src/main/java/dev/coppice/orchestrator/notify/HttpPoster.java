package dev.coppice.orchestrator.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.outbound.OutboundRequestOptions;
import dev.coppice.orchestrator.outbound.RetryAfterParser;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Posts JSON. Redirects are not followed: they would take the task, and any token, somewhere unconfigured. */
final class HttpPoster {
    private static final int MOST_ANSWER_BYTES = 1024;

    private record Answer(int status, @Nullable String retryAfter, Buffer start) {}

    private final HttpClient client;
    private final Clock clock;

    HttpPoster(Vertx vertx, Clock clock) {
        // Messages are rare, so a kept connection would mostly be a stale one. Slow channels may share a host.
        this.client = vertx.createHttpClient(
                new HttpClientOptions().setKeepAlive(false), new PoolOptions().setHttp1MaxSize(64));
        this.clock = clock;
    }

    /** Blocks until the receiver has answered with a 2xx status. {@code gone} are the statuses after which it never will. */
    void post(URI url, Set<Integer> gone, Map<String, String> headers, String json, Map<String, String> environment)
            throws DeliveryException, InterruptedException {
        RequestOptions options;
        try {
            options = OutboundRequestOptions.to(HttpMethod.POST, url, DeliveryTimeout.LIMIT, environment);
        } catch (IOException unusableVariable) {
            throw new DeliveryException(String.valueOf(unusableVariable.getMessage()));
        }
        options.putHeader("Content-Type", "application/json");
        if (url.getUserInfo() != null) {
            String login = url.getUserInfo().contains(":") ? url.getUserInfo() : url.getUserInfo() + ":";
            options.putHeader("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        headers.forEach(options::putHeader);
        Future<HttpClientRequest> request = client.request(options);
        try {
            Answer answer = DeliveryTimeout.await(
                    request.compose(open -> open.send(Buffer.buffer(json)).compose(HttpPoster::read)));
            if (answer.status() / 100 != 2) {
                throw refusal(answer, gone.contains(answer.status()));
            }
        } finally {
            request.onSuccess(open -> open.connection().close());
        }
    }

    void close() {
        client.close();
    }

    /** Only a failure waits for the body, which may explain it. */
    private static Future<Answer> read(HttpClientResponse response) {
        Answer answer = new Answer(response.statusCode(), response.getHeader("Retry-After"), Buffer.buffer());
        response.exceptionHandler(bodyCutShort -> {});
        response.handler(chunk -> answer.start()
                .appendBuffer(
                        chunk,
                        0,
                        Math.min(
                                chunk.length(),
                                MOST_ANSWER_BYTES - answer.start().length())));
        return answer.status() / 100 == 2
                ? Future.succeededFuture(answer)
                : response.end().transform(ended -> Future.succeededFuture(answer));
    }

    private DeliveryException refusal(Answer answer, boolean permanent) {
        String fix = switch (answer.status()) {
            case 301, 302, 303, 307, 308 -> "redirects are not followed, so configure the final URL";
            case 401, 403 -> "check the URL and its token or secret";
            case 404, 405, 410 -> "check the URL";
            case 407 -> "check the proxy's user and password";
            case 429 -> "it takes no more messages for now";
            default -> "check the receiver";
        };
        return new DeliveryException(
                "the receiver answered HTTP " + answer.status() + "; " + fix,
                answer.start().toString(UTF_8),
                RetryAfterParser.parse(answer.retryAfter(), clock.instant()),
                permanent);
    }
}
