package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelKey;
import dev.coppice.worker.spec.Price;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request to the model, from the choice of key to the last byte of the answer. */
final class ModelExchange {
    /** Calls that the agent cannot do without, as against counting tokens, listing models or telemetry. */
    private static final Pattern GENERATION = Pattern.compile(
            "(/messages|/responses(/compact)?|/completions|:(streamG|g)enerateContent|(?<!count-tokens):(streamR|r)awPredict"
                    + "|/invoke(-with-response-stream)?|/converse(-stream)?)/?$");

    /** Agents give up on a silent stream after five minutes or more. */
    private static final Duration SUSPECT_SILENCE = Duration.ofMinutes(4);
    /** A connection can die without a word, as when a laptop sleeps. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(15);

    private final ModelGateway gateway;
    private final HttpServerRequest request;
    private final ModelRequestReader asked;
    private final ModelAnswerReader answer;
    private final EgressEventListener listener;
    private final ReplayableRequestBody body;
    private final List<String> secrets = new ArrayList<>();
    private @Nullable HttpConnection upstreamInUse;
    private long heardAt = System.nanoTime();
    private boolean keyReplaced;
    private boolean cut;
    private boolean reported;

    /** A failure to send that no waiting would cure. */
    static final class BadSetting extends IOException {
        BadSetting(String message) {
            super(message);
        }
    }

    ModelExchange(
            ModelGateway gateway,
            HttpServerRequest request,
            ReplayableRequestBody.Allowance allowance,
            Map<String, Price> prices,
            EgressEventListener listener) {
        this.gateway = gateway;
        this.request = request;
        this.listener = listener;
        asked = new ModelRequestReader(request.path());
        answer = new ModelAnswerReader(
                new AnswerCostCounter(prices, request.path(), () -> asked.call().model(), listener));
        body = new ReplayableRequestBody(request, allowance, chunk -> {
            listener.modelTraffic();
            asked.read(chunk);
        });
    }

    Future<Void> run() {
        listener.modelTraffic();
        request.response().closeHandler(ignored -> {
            reportSilence(SUSPECT_SILENCE);
            cutUpstream();
        });
        return gateway.currentKey()
                .otherwise(Optional.empty())
                .compose(key -> key.isPresent()
                        ? send(key.get())
                        : fail(503, ModelFault.of(ModelFault.Kind.OUTAGE, "the model's key is not known yet")))
                .recover(failure -> fail(
                        502,
                        ModelFault.of(
                                failure instanceof BadSetting ? ModelFault.Kind.CONNECTION : ModelFault.Kind.OUTAGE,
                                (request.response().headWritten()
                                                ? "the answer of " + gateway.upstreamName() + " broke off: "
                                                : "cannot reach the model at " + gateway.upstreamName() + ": ")
                                        + new ResponseCredentialMasker(secrets)
                                                .text(RemoteTextSanitizer.cause(failure)))))
                .andThen(ended -> body.abandon());
    }

    void cutIfSilent() {
        if (reportSilence(LONGEST_SILENCE)) {
            cut();
        }
    }

    private boolean reportSilence(Duration limit) {
        Duration silence = Duration.ofNanos(System.nanoTime() - heardAt);
        if (silence.compareTo(limit) < 0) {
            return false;
        }
        report(new ModelFault(
                ModelFault.Kind.OUTAGE,
                gateway.upstreamName() + " was silent for " + silence.toMinutes() + " minutes",
                Instant.now().minus(silence),
                null));
        return true;
    }

    void cut() {
        cutUpstream();
        request.connection().close();
    }

    private void cutUpstream() {
        cut = true;
        if (upstreamInUse != null) {
            upstreamInUse.close();
        }
    }

    private Future<Void> send(ModelKey key) {
        secrets.add(key.secret());
        key.headers().values().stream()
                .filter(value ->
                        value.length() >= 16 && !value.contains(key.secret().isEmpty() ? "\n" : key.secret()))
                .forEach(secrets::add);
        return gateway.route()
                .compose(route -> {
                    secrets.addAll(route.secrets());
                    return gateway.connect(route, request, key, isGeneration());
                })
                .compose(upstream -> {
                    if (cut) {
                        return upstream.connection().close();
                    }
                    upstreamInUse = upstream.connection();
                    body.sendTo(upstream);
                    return upstream.response().compose(response -> receive(response, key));
                });
    }

    private Future<Void> receive(HttpClientResponse response, ModelKey key) {
        listener.modelTraffic();
        // A session cookie is as good as the key.
        response.headers().remove("set-cookie");
        response.end().onComplete(ended -> upstreamInUse = null);
        String failure = response.getHeader(MeterRequest.FAILURE);
        if (failure != null) {
            String cause = PercentCoding.decode(failure);
            return Future.failedFuture(
                    response.statusCode() == MeterRequest.BAD_CERTIFICATE
                            ? new BadSetting(cause)
                            : new IOException(cause));
        }
        ResponseCredentialMasker mask = new ResponseCredentialMasker(secrets);
        if (response.statusCode() / 100 != 2) {
            return ReceivedErrorResponse.read(response, mask).compose(error -> handleError(error, key));
        }
        body.dropCopy();
        // Fetching a stored answer repeats its usage, and costs nothing.
        boolean metered = request.method().equals(HttpMethod.POST);
        answer.begin(response.headers());
        return HttpRelay.stream(response, request, mask, chunk -> {
                    listener.modelTraffic();
                    heardAt = System.nanoTime();
                    if (metered) {
                        answer.read(chunk);
                        // Not at the stream's end, by which the agent may have sent its next call or left.
                        if (answer.error().isPresent()) {
                            ProviderError.inStream(mask.text(answer.error().get()))
                                    .fault(Instant.now())
                                    .ifPresent(this::report);
                            reported = true;
                        } else if (answer.isFinished()) {
                            reportAnswer();
                        }
                    }
                })
                .onSuccess(ended -> {
                    answer.end(asked.bytes());
                    if (answer.isUnfinished()) {
                        report(ModelFault.of(
                                ModelFault.Kind.OUTAGE, "the answer of " + gateway.upstreamName() + " broke off"));
                    } else {
                        reportAnswer();
                    }
                });
    }

    private Future<Void> handleError(ReceivedErrorResponse refusal, ModelKey key) {
        body.hold();
        if (refusal.status() == 407) {
            return Future.failedFuture(new BadSetting("the proxy refused the credentials in HTTP_PROXY (407)"));
        }
        ProviderError error = new ProviderError(refusal);
        if (!isGeneration() || !error.refusesKey() || keyReplaced) {
            return forwardError(refusal, error);
        }
        keyReplaced = true;
        return gateway.replaceKey(key).otherwise(Optional.empty()).compose(next -> {
            if (next.isEmpty()) {
                return forwardError(refusal, error);
            }
            return body.canResend() ? send(next.get()) : reply(503, "The model's key was renewed. Try again.");
        });
    }

    private Future<Void> forwardError(ReceivedErrorResponse refusal, ProviderError error) {
        Optional<ModelFault> hopeless = error.fault(Instant.now()).filter(this::report);
        if (hopeless.isPresent()) {
            return reply(400, hopeless.get().message());
        }
        refusal.sendTo(request);
        return Future.succeededFuture();
    }

    private Future<Void> fail(int status, ModelFault fault) {
        return reply(report(fault) ? 400 : status, fault.message());
    }

    /** Says whether the agent should be kept from trying again, which a 400 does for all of them. */
    private boolean report(ModelFault fault) {
        return !cut && isFirstReport() && listener.modelFailed(asked.call(), fault);
    }

    private void reportAnswer() {
        if (isFirstReport()) {
            listener.modelAnswered(asked.call());
        }
    }

    private boolean isFirstReport() {
        boolean first = !reported && isGeneration();
        reported = true;
        return first;
    }

    private boolean isGeneration() {
        return request.method().equals(HttpMethod.POST)
                && GENERATION.matcher(PercentCoding.decode(request.path())).find();
    }

    private Future<Void> reply(int status, String message) {
        ModelGateway.answer(request, status, message);
        return Future.succeededFuture();
    }
}
