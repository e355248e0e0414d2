package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which requests go upstream with the key. */
class GatewayRoutesTest extends EgressFixture {
    @Test
    void theDefaultRoutesAdmitTheModelCallsOfCommonApis() throws IOException {
        List<String> calls = """
                POST /v1/messages?beta=true
                POST /messages
                POST /api/anthropic/v1/messages
                POST /v1/messages/count_tokens
                POST /chat/completions
                POST /api/v1/chat/completions
                POST /openai/deployments/gpt-4.1/chat/completions?api-version=2024-10-21
                POST /backend-api/codex/responses
                POST /v1/responses/compact
                POST /v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse
                POST /v1beta/models/team/model:8b:countTokens
                POST /v1/projects/p/locations/l/publishers/anthropic/models/claude@2025:streamRawPredict
                POST /model/anthropic.claude-v1%3A0/converse-stream
                POST /model/anthropic.claude-v1:0/count-tokens
                POST /model/arn%3Aaws%3Abedrock%3Aus-east-1%3A123456789012%3Ainference-profile%2Fus.claude-v1%3A0/converse
                POST /model/arn:aws:bedrock:us-east-1:123456789012:application-inference-profile%2fa1b2/invoke
                POST /v1beta/models/gemini-embedding-001:batchEmbedContents
                POST /v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict
                POST /v1/projects/p/locations/l/publishers/google/models/text-embedding-005:predict
                POST /v1beta1/projects/p/locations/l/endpoints/123:streamGenerateContent
                POST /api/chat
                POST /api/generate
                POST /api/embed
                POST /api/embeddings
                POST /v2/chat
                POST /v2/embed
                POST /v2/rerank
                POST /v1/tokenize
                GET /api/version
                GET /v1/models/llama3:8b
                GET /v1/models/llama3%3A8b
                GET /v1beta/openai/models
                GET /v1beta/openai/models/gemini-2.5-pro
                GET /v1/models?limit=1000
                GET /v1beta/models/gemini-2.5-pro
                """.lines().toList();
        openGateway();

        for (String call : calls) {
            assertThat(ask(call).status()).as(call).isEqualTo(200);
        }

        assertThat(seen)
                .extracting(one -> one.request().method() + " " + one.uri())
                .isEqualTo(calls);
        assertThat(listener.refusedRoutes).isEmpty();
    }

    @Test
    void allElseIsRefusedAndListedButIsNoRefusedKey() throws IOException {
        List<String> others = """
                GET /v1/files
                DELETE /v1/files/f1
                POST /v1/messages/batches
                GET /v1/messages
                GET /v1/chat/completions
                GET /v1/responses/r1
                POST /v1/responses/r1/cancel
                POST /v1/threads/t1/messages
                DELETE /v1/models/tuned
                GET /api/oauth/profile
                POST /v1beta/models/m:batchGenerateContent
                GET /v1beta/models/m:generateContent
                GET /v1beta/models/m/operations
                GET /v1beta/models/m%2Foperations
                GET /v1/models/m:8b/operations
                POST /v1beta/models/m:asyncBatchEmbedContent
                GET /v1beta/openai/batches
                GET /v1beta/openai/files
                POST /v1beta/tunedModels
                POST /v1/projects/p/locations/l/batchPredictionJobs
                POST /v1/projects/p/locations/l/endpoints/123:deployModel
                POST /v1/fine_tuning/jobs
                POST /async-invoke
                POST /model-invocation-job
                POST /model/..%2F..%2Fmodel-customization-jobs%2Fa/invoke
                POST /model/a%2F%2Fb/invoke
                POST /model/a%252Fb/invoke
                POST /model/a%2Finvoke
                POST /api/pull
                POST /api/create
                DELETE /api/delete
                POST /v1/embed-jobs
                POST /v2/batches
                GET /v1/datasets
                GET /v1/finetuning/finetuned-models
                POST /v1/Messages
                post /v1/messages
                POST /v1/messages/
                POST //v1/messages
                POST /v1/./messages
                POST /v1/messages/../files
                POST /v1/files/../../v1/messages
                GET /v1/models/..
                GET /v1/models/%2e%2E
                GET /v1/models/..%2ffiles
                GET /v1/models/..%252ffiles
                GET /v1/models/..\\files
                GET /v1/models/..;
                POST /v1/messages%2Fbatches
                POST /v1/files;/v1/messages
                POST /v1/files%3F/v1/messages
                POST /v1/files#/v1/messages
                POST /v1/files%00/v1/messages
                """.lines().toList();
        openGateway();

        for (String other : others) {
            assertThat(ask(other).status()).as(other).isEqualTo(403);
        }

        assertThat(network.dialled).isEmpty();
        assertThat(listener.refusedRoutes).isEqualTo(others);
        assertThat(listener.faults).isEmpty();
    }

    @Test
    void theEntryThatARefusalNamesAdmitsTheRequestUnderTheUpstreamsPath() throws IOException {
        upstream = "http://model.test/base";
        openGateway();
        RawHttpClient wire = wire();

        assertThat(wire.request("PUT /v1/files/a%2Fb?key=mine", "{}").answer().body())
                .contains("add 'PUT /v1/files/a%2Fb' to the agent's routes")
                .doesNotContain("mine");
        assertThat(wire.request("POST /v1/messages", "{}").answer().status()).isEqualTo(200);

        egress.close();
        routes = listener.refusedRoutes;
        openGateway();
        assertThat(ask("PUT /v1/files/a%2Fb").status()).isEqualTo(200);
        assertThat(seen).extracting(Seen::uri).containsExactly("/base/v1/messages", "/base/v1/files/a%2Fb");
    }

    @Test
    void aListedRouteCannotStandInForAnother() throws IOException {
        openGateway();

        for (String header :
                List.of("X-HTTP-Method-Override: GET", "x_http_method: GET", "X-Original-URL: /v1/files")) {
            assertThat(ask("POST /v1/chat/completions", header).status())
                    .as(header)
                    .isEqualTo(403);
        }
        for (String query : List.of("_method=GET", "a=b&%24httpMethod=GET", "a=b;$httpMethod=GET")) {
            assertThat(ask("POST /v1/chat/completions?" + query).status())
                    .as(query)
                    .isEqualTo(403);
        }
        assertThat(ask("GET http://model.test/v1/files").status()).isEqualTo(403);
        assertThat(ask("POST /v1/files?/v1/messages").status()).isEqualTo(403);

        assertThat(network.dialled).isEmpty();
    }

    @Test
    void aVeryLongRouteIsNotListedInFull() throws IOException {
        openGateway();

        assertThat(ask("POST " + "/models".repeat(5000) + ":generateContent").status())
                .isEqualTo(403);
        assertThat(listener.refusedRoutes).containsExactly("(a very long route)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/v1/files", "get /v1/files", "GET v1/files", "GET /v1/files?x=1", "GET /a/../b", "TRACE /"})
    void aBadEntryIsExplained(String entry) {
        assertThatThrownBy(() -> GatewayRouteRule.parse(entry))
                .hasMessageContaining(entry)
                .hasMessageContaining("GET /v1/files/*");
    }
}
