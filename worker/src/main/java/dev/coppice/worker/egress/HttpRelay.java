package dev.coppice.worker.egress;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.streams.ReadStream;
import io.vertx.core.streams.WriteStream;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes HTTP messages on: what the gateway, the meter and the proxy have in common. */
final class HttpRelay {
    static final int LONGEST_HEAD = 64 * 1024;
    static final int LARGEST_CHUNK = 64 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(HttpRelay.class);
    private static final Set<String> FOR_ONE_HOP = Set.of(
            "connection",
            "expect",
            "host",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade");

    private HttpRelay() {}

    static HttpServerOptions serverOptions() {
        return new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxInitialLineLength(LONGEST_HEAD)
                .setMaxHeaderSize(LONGEST_HEAD)
                .setMaxChunkSize(LARGEST_CHUNK);
    }

    static MultiMap endToEnd(MultiMap headers) {
        MultiMap kept = MultiMap.caseInsensitiveMultiMap().addAll(headers);
        FOR_ONE_HOP.forEach(kept::remove);
        headers.getAll("connection").stream()
                .flatMap(names -> Arrays.stream(names.split(",", -1)))
                .map(String::strip)
                // Without its length, a body would be read as the next request.
                .filter(name -> !name.equalsIgnoreCase("content-length"))
                .forEach(kept::remove);
        if (headers.contains("transfer-encoding")) {
            kept.remove("content-length");
        }
        return kept;
    }

    /** Checked first, because the HTTP library's own complaint would quote the value. */
    static boolean canSend(Map<String, String> headers) {
        return headers.entrySet().stream()
                .allMatch(header ->
                        header.getKey().matches("[\\w-]+") && header.getValue().matches("([!-~][ -~]*)?"));
    }

    static void copyHead(HttpServerRequest from, MultiMap headers, HttpClientRequest to) {
        to.headers().addAll(headers);
        if (from.headers().contains("transfer-encoding")) {
            to.setChunked(true);
        }
        to.exceptionHandler(HttpRelay::logLost);
    }

    /** Streams an answer. One that is cut upstream is cut here too, so that it never looks whole. */
    static Future<Void> stream(
            HttpClientResponse from, HttpServerRequest request, ResponseCredentialMasker mask, Consumer<Buffer> watch) {
        HttpServerResponse to = request.response().setStatusCode(from.statusCode());
        to.headers().addAll(mask.headers(endToEnd(from.headers())));
        boolean bodiless =
                request.method().equals(HttpMethod.HEAD) || from.statusCode() == 204 || from.statusCode() == 304;
        // An HTTP/1.0 client knows no chunks, and takes the end of the connection for the end of the body.
        boolean endsByClosing =
                request.version() == HttpVersion.HTTP_1_0 && !to.headers().contains("content-length");
        if (!bodiless && !endsByClosing) {
            to.writeHead();
        }
        from.exceptionHandler(HttpRelay::logLost).handler(chunk -> {
            watch.accept(chunk);
            if (!to.closed()) {
                write(from, chunk, to);
            }
        });
        return from.end().andThen(ended -> {
            if (ended.succeeded()) {
                to.end();
            }
            if (ended.failed() || endsByClosing) {
                request.connection().close();
            }
        });
    }

    static void write(ReadStream<Buffer> from, Buffer chunk, WriteStream<Buffer> to) {
        to.write(chunk);
        if (to.writeQueueFull()) {
            from.pause();
            to.drainHandler(ignored -> from.resume());
        }
    }

    /** Answers in Coppice's own words. */
    static void answer(HttpServerRequest request, int status, String message) {
        answer(request, status, "text/plain; charset=utf-8", "Coppice: " + message + "\n");
    }

    static void answer(HttpServerRequest request, int status, String type, String body) {
        HttpServerResponse response = request.response();
        if (!response.closed() && !response.headWritten()) {
            response.setStatusCode(status).putHeader("content-type", type).end(body);
        }
        discardBody(request);
    }

    /** Peers hang up all the time, so this is logged only for debugging. */
    static void logLost(Throwable cause) {
        LOG.debug("A connection of a sandbox was lost: {}", RemoteTextSanitizer.cause(cause));
    }

    /** Reads what is left of a request, so that its connection can carry the next. */
    static void discardBody(HttpServerRequest request) {
        if (!request.isEnded()) {
            request.handler(null).endHandler(null).resume();
        }
    }
}
