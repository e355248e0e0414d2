package dev.coppice.worker.egress;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Tokens;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MeterTest extends EgressFixture {
    private static final String START =
            "data: {\"type\":\"message_start\",\"message\":{\"usage\":{\"input_tokens\":100,\"output_tokens\":1}}}\n\n";
    private static final String END =
            "data: {\"usage\":{\"output_tokens\":20}}\n\ndata: {\"type\":\"message_stop\"}\n\n";

    /** Returns the provider's side of a call that it has not begun to answer. */
    private HttpServerResponse call() throws IOException {
        answerWith(request -> request.response().setChunked(true));
        openGateway();
        wire().request("POST /v1/messages", "{\"model\":\"big\"}");
        await().until(() -> !seen.isEmpty());
        assertThat(ledger.total().settled()).isFalse();
        return seen.get(0).request().response();
    }

    private ModelUsage bill() throws IOException {
        await().until(() -> ledger.total().settled());
        return ledger.total().usage();
    }

    private CompletableFuture<Void> crashServer() {
        egress.close();
        return meterServer.finish(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBillIsExactOnlyIfItsAnswerEnds(boolean ends) throws IOException {
        call().end(START + (ends ? END : ""));

        assertThat(bill().tokens()).isEqualTo(new Tokens(100, ends ? 20 : 1));
        assertThat(bill().estimated()).isEqualTo(!ends);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCallThatACrashCutsOffIsReadToItsEnd(boolean answerHasBegun) throws IOException {
        HttpServerResponse provider = call();
        if (answerHasBegun) {
            provider.write(START).await();
        }

        CompletableFuture<Void> finished = crashServer();
        await().during(Duration.ofMillis(1500)).until(() -> !provider.closed());
        provider.end((answerHasBegun ? "" : START) + "data: {}\n\n".repeat(200_000) + END);

        await().until(finished::isDone);
        assertThat(bill().tokens()).isEqualTo(new Tokens(100, 20));
        assertThat(bill().costUsd()).isCloseTo(300 / 1e6, within(1e-12));
        assertThat(bill().estimated()).isFalse();
    }

    @Test
    void aCallIsGivenUpOnceTheNextServerNoLongerWaits() throws IOException {
        HttpServerResponse provider = call();
        CompletableFuture<Void> finished = crashServer();

        ledger.close();

        await().until(() -> finished.isDone() && provider.closed());
    }

    @Test
    void aCallThatIsCutBeforeItsAnswerIsAnEstimate() throws IOException {
        HttpServerResponse provider = call();

        egress.serveModel(false);

        assertThat(bill()).isEqualTo(Ledger.UNREPORTED);
        await().until(provider::closed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"id\":\"one\",\"content\":", "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n"})
    void anAnswerThatBreaksOffBeforeItsUsageIsAnEstimate(String part) throws IOException {
        call().write(part).await();

        seen.get(0).request().connection().close();

        assertThat(bill()).isEqualTo(Ledger.UNREPORTED);
    }

    @Test
    void aRequestThatACrashCutsShortCostsNothing() throws IOException {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        server = request -> begun.complete(null);
        openGateway();
        wire().send("POST /v1/messages HTTP/1.1\r\nhost: model\r\ncontent-length: 100\r\n\r\n{");
        await().until(begun::isDone);

        await().until(crashServer()::isDone);

        assertThat(bill()).isEqualTo(ModelUsage.NOTHING);
    }

    @Test
    void aRefusedCallCostsNothing() throws IOException {
        call().setStatusCode(529).end(START);

        assertThat(bill()).isEqualTo(ModelUsage.NOTHING);
    }

    @Test
    void neitherTheAgentNorTheProviderCanSpeakForTheOtherEnd() throws IOException {
        answerWith(request ->
                request.response().putHeader(MeterRequest.FAILURE, "made-up").end("hello"));
        openGateway();

        assertThat(askModel(MeterRequest.HEADER + ": e30=").body()).isEqualTo("hello");

        assertThat(seen.get(0).header(MeterRequest.HEADER)).isNull();
    }

    @Test
    void aLineThatAFullDiskCutShortSpoilsNoOther() throws IOException {
        ModelUsage one = new ModelUsage(new Tokens(1, 2), 3.0, false);
        ledger.append(new Ledger.Entry("a", one, false));
        Files.writeString(ledger.file(), "\n{\"call\":\"b", APPEND);
        ledger.append(new Ledger.Entry("c", one, false));

        assertThat(ledger.total()).isEqualTo(new Ledger.Total(one.plus(one), true));
    }
}
