package dev.coppice.worker.egress;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;

/** An answer that is not a success, read whole (up to a limit) and masked before anything looks at it. */
record ReceivedErrorResponse(int status, MultiMap headers, Buffer body) {
    private static final int LONGEST = 256 * 1024;

    static Future<ReceivedErrorResponse> read(HttpClientResponse response, ResponseCredentialMasker mask) {
        Promise<Boolean> cut = Promise.promise();
        Buffer body = Buffer.buffer();
        response.exceptionHandler(HttpRelay::logLost).handler(chunk -> {
            if (body.length() < LONGEST) {
                body.appendBuffer(chunk);
            } else if (cut.tryComplete(true)) {
                response.request().connection().close();
            }
        });
        response.end().onComplete(ended -> cut.tryComplete(ended.failed()));
        return cut.future().map(wasCut -> {
            MultiMap headers =
                    mask.headers(HttpRelay.endToEnd(response.headers())).remove("content-length");
            // What is still compressed cannot be searched.
            boolean opaque = headers.getAll("content-encoding").stream().anyMatch(how -> !how.equals("identity"));
            return new ReceivedErrorResponse(
                    response.statusCode(),
                    headers.remove("content-encoding"),
                    opaque ? Buffer.buffer() : mask.body(body, wasCut));
        });
    }

    void sendTo(HttpServerRequest request) {
        HttpServerResponse response = request.response();
        if (!response.closed()) {
            response.setStatusCode(status).headers().addAll(headers);
            response.end(body);
        }
        HttpRelay.discardBody(request);
    }
}
