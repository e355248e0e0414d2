package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelUsage;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.nio.file.Path;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One call in the meter: it enters the ledger, goes to the provider, and gets its bill when the answer has ended. */
final class MeteredCall implements UsageListener {
    private static final Logger LOG = LoggerFactory.getLogger(MeteredCall.class);

    private final String id = UUID.randomUUID().toString();
    private final Vertx vertx;
    private final OutboundConnector outbound;
    private final HttpServerRequest request;
    private final MeterRequest call;
    private final ModelRequestReader asked;
    private final ModelAnswerReader answer;
    private final ReplayableRequestBody body;
    private @Nullable HttpClientRequest upstream;
    private @Nullable HttpClientResponse response;
    private ModelUsage usage = ModelUsage.NOTHING;
    private boolean cut;

    MeteredCall(Vertx vertx, OutboundConnector outbound, HttpServerRequest request, MeterRequest call) {
        this.vertx = vertx;
        this.outbound = outbound;
        this.request = request;
        this.call = call;
        asked = new ModelRequestReader(call.path());
        answer = new ModelAnswerReader(new AnswerCostCounter(
                call.prices(), call.path(), () -> asked.call().model(), this));
        body = new ReplayableRequestBody(request, new ReplayableRequestBody.Allowance(0), asked::read);
    }

    Future<Void> run() {
        return (call.generation() ? enter(true) : Future.<Void>succeededFuture())
                .compose(entered -> outbound.find(call::route))
                .compose(route -> outbound.decodedRequest(route, call.tls(), request.method(), request.uri()))
                .compose(this::send)
                .onFailure(this::answerFailure)
                .eventually(() -> {
                    upstream = null;
                    body.abandon();
                    if (call.generation() && mayCostMore()) {
                        usage = usage.plus(Ledger.UNREPORTED);
                    }
                    return call.generation() || !usage.equals(ModelUsage.NOTHING)
                            ? enter(false)
                            : Future.succeededFuture();
                });
    }

    /** Whether the provider may bill more than it has reported. */
    private boolean mayCostMore() {
        if (response == null) {
            return cut && isSent();
        }
        // Some providers report the usage only after the answer's last event.
        boolean reported = answer.isFinished() && !usage.equals(ModelUsage.NOTHING);
        return response.statusCode() / 100 == 2
                && (answer.isUnfinished() || (response.end().failed() && !reported));
    }

    private Future<Void> send(HttpClientRequest opened) {
        HttpRelay.copyHead(request, HttpRelay.endToEnd(request.headers()).remove(MeterRequest.HEADER), opened);
        if (request.response().closed()) {
            return opened.connection().close();
        }
        upstream = opened;
        body.sendTo(opened);
        return opened.response().compose(this::receive);
    }

    private Future<Void> receive(HttpClientResponse received) {
        response = received;
        received.headers().remove(MeterRequest.FAILURE);
        // Fetching a stored answer repeats its usage, and costs nothing.
        boolean billed = request.method().equals(HttpMethod.POST) && received.statusCode() / 100 == 2;
        answer.begin(received.headers());
        return HttpRelay.stream(
                        received, request, new ResponseCredentialMasker(List.of()), billed ? answer::read : chunk -> {})
                .onSuccess(ended -> answer.end(asked.bytes()));
    }

    private void answerFailure(Throwable failure) {
        if (!request.response().closed() && !request.response().headWritten()) {
            request.response()
                    .setStatusCode(isBadCertificate(failure) ? MeterRequest.BAD_CERTIFICATE : 502)
                    .putHeader(MeterRequest.FAILURE, PercentCoding.encode(RemoteTextSanitizer.cause(failure)))
                    .end();
        }
    }

    private static boolean isBadCertificate(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof CertificateException
                        || failure instanceof CertPathBuilderException
                        || isBadCertificate(failure.getCause()));
    }

    /** A full disk must not fail the call. The server's own count then stands. */
    private Future<Void> enter(boolean open) {
        Ledger.Entry entry = new Ledger.Entry(id, usage, open);
        return vertx.<Void>executeBlocking(() -> {
                    ledger().append(entry);
                    return null;
                })
                .onFailure(failure -> LOG.debug("cannot write to {}", call.ledger(), failure))
                .otherwiseEmpty();
    }

    Ledger ledger() {
        return new Ledger(Path.of(call.ledger()));
    }

    /** Whether the provider has the whole request, or answers anyway. */
    boolean isSent() {
        return body.isEnded() || response != null;
    }

    /** For when the gateway has left, and so will never make room for more of the answer. */
    void readOn() {
        if (response != null && upstream != null) {
            response.resume();
        }
    }

    void cut() {
        if (upstream != null) {
            cut = true;
            upstream.connection().close();
        }
    }

    @Override
    public void used(ModelUsage added) {
        usage = usage.plus(added);
    }

    @Override
    public void priceUnknown(String model) {
        // The gateway warns of it.
    }
}
