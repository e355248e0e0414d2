package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.time.Instant;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GatewayErrorTest extends EgressFixture {
    private static final String SPARE = "made-up-spare-key";

    private void failWith(int status, String body) throws IOException {
        answerWith(request -> request.response().setStatusCode(status).end(body));
        openGateway();
    }

    private void acceptOnlyTheSpareKey() throws IOException {
        keys.spare = FakeKeys.key(SPARE);
        answerWith(request -> request.response()
                .setStatusCode(request.getHeader("x-api-key").equals(SPARE) ? 200 : 401)
                .end("answer"));
        openGateway();
    }

    @Test
    void resendsWithAReplacedKey() throws IOException {
        acceptOnlyTheSpareKey();
        String body = "0123456789".repeat(100_000);

        assertThat(wire().request("POST /v1/messages", body).answer().status()).isEqualTo(200);

        assertThat(seen).hasSize(2).allMatch(each -> each.body().equals(body));
        assertThat(listener.faults).isEmpty();
    }

    @Test
    void resendsWhenTheRefusalComesBeforeTheBodyHasEnded() throws IOException {
        acceptOnlyTheSpareKey();
        Consumer<HttpServerRequest> patient = server;
        server = request -> {
            server = patient;
            request.response().setStatusCode(401).end();
        };

        RawHttpClient wire =
                wire().request("POST /v1/messages", "", "Content-Length: 10").send("first");
        await().until(() -> keys.replacements.get() == 1);

        assertThat(wire.send("later").answer().status()).isEqualTo(200);
        assertThat(seen).extracting(Seen::body).containsExactly("firstlater");
    }

    @Test
    void asksTheAgentToResendWhatWasTooLargeToKeep() throws IOException {
        acceptOnlyTheSpareKey();
        String body = "x".repeat(17 * 1024 * 1024);
        RawHttpClient wire = wire();

        assertThat(wire.request("POST /v1/messages", body).answer().status()).isEqualTo(503);
        assertThat(wire.request("POST /v1/messages", body).answer().status()).isEqualTo(200);
    }

    @Test
    void replacesOnceAndThenReportsTheRefusalWithBothKeysMasked() throws IOException {
        keys.spare = FakeKeys.key(SPARE);
        answerWith(request -> request.response()
                .setStatusCode(401)
                .putHeader("x-echo", "was " + KEY + " " + PercentCoding.encode(KEY))
                .putHeader("set-cookie", "session=1")
                .end("{\"error\":{\"message\":\"Bad\\n" + KEY.replace("/", "\\/") + " and " + SPARE + "\"}}"));
        openGateway();

        RawHttpClient.Answer answer = askModel();

        assertThat(answer.status()).isEqualTo(401);
        assertThat(answer.head() + answer.body()).doesNotContain("made-up", "session");
        assertThat(listener.faults()).containsExactly("KEY Bad [hidden] and [hidden]");
        assertThat(seen).hasSize(2);
        assertThat(keys.replacements).hasValue(1);
        assertThat(listener.answers).hasValue(0);
    }

    @Test
    void masksAnErrorThatIsTooLongToHold() throws IOException {
        failWith(500, KEY.repeat(100_000));

        assertThat(askModel().body()).startsWith("[hidden]").doesNotContain("m");
    }

    @Test
    void knowsGeminisWayToRefuseAKey() throws IOException {
        failWith(400, "[{\"error\":{\"message\":\"Not valid\",\"details\":[{\"reason\":\"API_KEY_INVALID\"}]}}]");

        wire().request("POST /v1beta/models/m:streamGenerateContent?alt=sse", "{}")
                .answer();

        assertThat(listener.faults()).containsExactly("KEY Not valid");
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 429})
    void sideRequestsNeverEndAnAttempt(int status) throws IOException {
        failWith(status, "no");

        assertThat(ask("GET /v1/models").status()).isEqualTo(status);
        assertThat(ask("POST /v1/messages/count_tokens").status()).isEqualTo(status);

        assertThat(listener.faults).isEmpty();
        assertThat(keys.replacements).hasValue(0);
    }

    @Test
    void reportsALimitAndPassesItOn() throws IOException {
        failWith(
                429, "{\"error\":{\"type\":\"usage_limit_reached\",\"message\":\"Spent\",\"resets_in_seconds\":3600}}");
        Instant before = Instant.now();

        assertThat(askModel().body()).contains("Spent");

        assertThat(listener.faults).singleElement().satisfies(limit -> {
            assertThat(limit.kind()).isEqualTo(ModelFault.Kind.USAGE_LIMIT);
            assertThat(limit.resetAt())
                    .isBetween(before.plusSeconds(3600), Instant.now().plusSeconds(3600));
        });
    }

    @Test
    void reportsARefusalThatComesInsideAStream() throws IOException {
        failWith(200, "data: {\"response\":{\"error\":{\"code\":\"insufficient_quota\",\"message\":\"Pay\"}}}\n\n");

        askModel();

        assertThat(listener.faults()).containsExactly("ACCOUNT Pay");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'message_start'}",
                "{'type':'response.created'}",
                "{'object':'chat.completion.chunk','choices':[{'finish_reason':null}]}",
                "{'candidates':[{'content':{'role':'model'}}]}"
            })
    void aStreamThatEndsBeforeItsProtocolDoesIsAnOutage(String event) throws IOException {
        failWith(200, "data: " + event.replace('\'', '"') + "\n\n");

        askModel();

        await().untilAsserted(() -> assertThat(listener.faults())
                .singleElement()
                .asString()
                .startsWith("OUTAGE")
                .endsWith("broke off"));
        assertThat(listener.answers).hasValue(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'model':'m','tools':[{'name':'a'}]} | true",
                "{'tools':[{'functionDeclarations':[{'name':'a'}]}],'model':'m'} | true",
                "{'model':'m','input':[{'tools':[{'type':'a'}]}]} | true",
                "{'model':'m','tools':[],'messages':[{'content':'tools[].'}]} | false",
                "{'model':'m',not JSON |"
            })
    void tellsWhetherACallOffersTools(String body, Boolean offers) throws IOException {
        failWith(529, "Overloaded");

        wire().request("POST /v1/messages", body.replace('\'', '"')).answer();

        assertThat(listener.calls).containsExactly(new RequestedModelAndTools("m", offers));
    }

    @Test
    void aHopelessCallGetsAStatusThatNoAgentRetries() throws IOException {
        listener.endsRetries = true;
        failWith(503, "{\"error\":{\"message\":\"Busy\"}}");

        RawHttpClient.Answer answer = askModel();

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.body()).contains("status 503, Busy");
    }
}
