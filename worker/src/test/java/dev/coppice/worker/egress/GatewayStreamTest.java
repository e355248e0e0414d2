package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.Tokens;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GatewayStreamTest extends EgressFixture {
    private static final String START =
            "data: {\"message\":{\"usage\":{\"input_tokens\":100,\"output_tokens\":1}}}\n\n";
    private static final int FLOOD = 64 * 1024 * 1024;

    private final AtomicBoolean upstreamClosed = new AtomicBoolean();

    private RawHttpClient startStream() throws IOException {
        answerWith(request -> request.response()
                .closeHandler(ignored -> upstreamClosed.set(true))
                .setChunked(true)
                .write(START));
        openGateway();
        RawHttpClient wire = wire().request("POST /v1/messages", "{\"model\":\"big-2\"}");
        wire.head();
        assertThat(wire.chunk()).isEqualTo(START);
        return wire;
    }

    @Test
    void passesEachChunkOnBeforeTheNextExists() throws IOException {
        RawHttpClient wire = startStream();
        int traffic = listener.traffic.get();

        seen.get(0).request().response().write("data: more\n\n");

        assertThat(wire.chunk()).isEqualTo("data: more\n\n");
        assertThat(listener.traffic).hasValueGreaterThan(traffic);
    }

    @Test
    void passesARequestOnBeforeItEnds() throws IOException {
        server = request ->
                request.handler(request.response().setChunked(true)::write).exceptionHandler(HttpRelay::logLost);
        openGateway();

        RawHttpClient wire = wire().request("POST /v1/messages", "", "Transfer-Encoding: chunked")
                .send("3\r\none\r\n");

        wire.head();
        assertThat(wire.chunk()).isEqualTo("one");
        assertThat(wire.send("3\r\ntwo\r\n").chunk()).isEqualTo("two");
    }

    @Test
    void aStreamThatIsCutUpstreamLooksCutAndStillCounts() throws IOException {
        RawHttpClient wire = startStream();

        seen.get(0).request().connection().close();

        assertThat(wire.rest()).isEmpty();
        assertThat(listener.uses).containsExactly(new RecordingListener.Use(new Tokens(100, 1), 110 / 1e6));
    }

    @Test
    void stopsTheModelWhenTheAgentHangsUp() throws IOException {
        startStream().close();

        await().untilTrue(upstreamClosed);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cutsStreamsWhenTheAgentsPhaseOrTheAttemptEnds(boolean wholeSocket) throws IOException {
        RawHttpClient wire = startStream();

        if (wholeSocket) {
            egress.close();
        } else {
            egress.serveModel(false);
        }

        assertThat(wire.rest()).isEmpty();
        await().untilTrue(upstreamClosed);
    }

    @Test
    void aSlowReaderHoldsTheUpstreamBack() throws IOException {
        AtomicLong sent = new AtomicLong();
        answerWith(request -> flood(request.response().putHeader("content-length", "" + FLOOD), sent));
        openGateway();
        RawHttpClient wire = wire().request("POST /v1/messages", "{}");
        wire.head();

        AtomicLong before = new AtomicLong();
        await().until(() -> sent.get() > 0 && before.getAndSet(sent.get()) == sent.get());

        assertThat(sent).hasValueLessThan(FLOOD);
        assertThat(wire.read(FLOOD).length()).isEqualTo(FLOOD);
    }

    private static void flood(HttpServerResponse response, AtomicLong sent) {
        if (sent.addAndGet(65_536) <= FLOOD) {
            response.write(Buffer.buffer(new byte[65_536]))
                    .onSuccess(written -> vertx.runOnContext(ignored -> flood(response, sent)));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POST /v1/messages, 200000",
        "POST /v1/messages, 500000",
        "POST http://site.test/, 200000",
        "POST http://site.test/, 500000"
    })
    void clientsThatHangUpDoNotDisturbThoseThatShareTheUpstream(String line, int size) throws IOException {
        String payload = "x".repeat(size);
        // Only the second of each pair is left unfinished until the first has hung up.
        BlockingQueue<HttpServerResponse> unfinished = new LinkedBlockingQueue<>();
        answerWith(request -> {
            if (request.headers().contains("x-patient")) {
                unfinished.add(request.response());
                request.response().putHeader("content-length", "4").writeHead();
            } else {
                request.response().end(payload);
            }
        });
        open(NetworkMode.PUBLIC);
        egress.serveModel(true);

        for (int round = 0; round < 15; round++) {
            try (RawHttpClient patient = new RawHttpClient(socket)) {
                try (RawHttpClient hasty = new RawHttpClient(socket)) {
                    hasty.request(line, "{}").head();
                    patient.request(line, "{}", "x-patient: yes").head();
                }
                assertThat(ask(line).status()).isEqualTo(200);
                unfinished.remove().end("done");
                assertThat(patient.read(4)).isEqualTo("done");
            }
        }
    }

    @Test
    void metersAnUpstreamThatCompressesUnasked() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(zipped)) {
            gzip.write(START.getBytes(UTF_8));
        }
        answerWith(request ->
                request.response().putHeader("content-encoding", "gzip").end(Buffer.buffer(zipped.toByteArray())));
        openGateway();

        assertThat(askModel("Accept-Encoding: br").body()).isEqualTo(START);
        assertThat(seen.get(0).header("accept-encoding")).isEqualTo("identity");
        assertThat(listener.tokens()).isEqualTo(new Tokens(100, 1));
    }
}
