package dev.coppice.worker.egress;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Streams a request's body upstream, and keeps a copy while there is room, so that it can be sent once more. */
final class ReplayableRequestBody {
    private final HttpServerRequest request;
    private final Allowance allowance;
    private final List<Buffer> copy = new ArrayList<>();
    private @Nullable HttpClientRequest upstream;
    private boolean keeping = true;
    private boolean ended;

    /** The bytes that all of an attempt's requests may keep between them. */
    static final class Allowance {
        private long left;

        Allowance(long bytes) {
            left = bytes;
        }
    }

    /** The request must be paused. */
    ReplayableRequestBody(HttpServerRequest request, Allowance allowance, Consumer<Buffer> watch) {
        this.request = request;
        this.allowance = allowance;
        request.exceptionHandler(HttpRelay::logLost);
        request.handler(chunk -> {
            watch.accept(chunk);
            keep(chunk);
            if (upstream != null) {
                HttpRelay.write(request, chunk, upstream);
            }
        });
        request.endHandler(ignored -> {
            ended = true;
            if (upstream != null) {
                upstream.end();
            }
        });
    }

    void sendTo(HttpClientRequest next) {
        upstream = next;
        copy.forEach(next::write);
        if (ended) {
            next.end();
        } else {
            request.resume();
        }
    }

    boolean isEnded() {
        return ended;
    }

    boolean canResend() {
        return keeping;
    }

    /** Stops sending. A connection that got only part of the body is of no use to another request. */
    void hold() {
        HttpClientRequest partial = upstream;
        upstream = null;
        if (!ended) {
            request.pause();
            if (partial != null) {
                partial.connection().close();
            }
        }
    }

    void dropCopy() {
        keeping = false;
        copy.forEach(chunk -> allowance.left += chunk.length());
        copy.clear();
    }

    void abandon() {
        hold();
        dropCopy();
        HttpRelay.discardBody(request);
    }

    private void keep(Buffer chunk) {
        if (keeping && chunk.length() <= allowance.left) {
            allowance.left -= chunk.length();
            copy.add(chunk);
        } else {
            dropCopy();
        }
    }
}
