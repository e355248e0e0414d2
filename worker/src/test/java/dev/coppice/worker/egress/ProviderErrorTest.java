package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ProviderErrorTest {
    private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

    private static ProviderError error(int status, String headers, String fields) {
        MultiMap map = MultiMap.caseInsensitiveMultiMap();
        Stream.of(headers.split(";"))
                .filter(header -> header.contains("="))
                .forEach(header -> map.add(header.split("=")[0], header.split("=")[1]));
        return new ProviderError(new ReceivedErrorResponse(
                status, map, Buffer.buffer("{\"error\":{" + fields.replace('\'', '"') + "}}")));
    }

    static Stream<Arguments> limits() {
        String unified =
                "anthropic-ratelimit-unified-reset=1893502800;retry-after=5;anthropic-ratelimit-unified-status=";
        return Stream.of(
                Arguments.of(error(429, "", ""), false, null),
                Arguments.of(error(429, "retry-after=30", ""), false, "PT30S"),
                Arguments.of(error(429, "retry-after=1;retry-after-ms=250", ""), false, "PT0.25S"),
                Arguments.of(error(429, "retry-after=Tue, 01 Jan 2030 12:05:00 GMT", ""), false, "PT5M"),
                Arguments.of(error(429, "retry-after=999999999999", ""), false, null),
                Arguments.of(error(429, "retry-after=soon", "'resets_at':5"), false, "PT0S"),
                Arguments.of(error(429, unified + "rejected", ""), true, "PT1H"),
                Arguments.of(error(429, unified + "allowed", ""), false, "PT5S"),
                Arguments.of(
                        error(
                                429,
                                "anthropic-ratelimit-tokens-remaining=0;anthropic-ratelimit-tokens-reset=2030-01-01T12:00:09Z",
                                ""),
                        false,
                        "PT9S"),
                Arguments.of(
                        error(
                                429,
                                "x-ratelimit-remaining-tokens=0;x-ratelimit-reset-tokens=6m0.5s;"
                                        + "x-ratelimit-remaining-requests=3;x-ratelimit-reset-requests=2h",
                                ""),
                        false,
                        "PT6M0.5S"),
                Arguments.of(error(429, "", "'message':'Please try again in 1.5s.'"), false, "PT1.5S"),
                Arguments.of(error(429, "", "'type':'usage_limit_reached','resets_at':1893502800"), true, "PT1H"),
                Arguments.of(
                        error(429, "", "'details':{'error_code':'enforced_spend_limit_reached'}"), true, "P30DT12H"),
                Arguments.of(
                        error(
                                400,
                                "",
                                "'message':'You have reached your specified workspace API usage limits."
                                        + " You will regain access on 2030-01-02 at 00:00 UTC.'"),
                        true,
                        "PT12H"),
                Arguments.of(error(429, "", "'details':[{'retryDelay':'34s'}]"), false, "PT34S"),
                Arguments.of(
                        error(429, "", "'details':[{'violations':[{'quotaId':'RequestsPerDay'}]},{'retryDelay':'3s'}]"),
                        true,
                        "PT20H"));
    }

    @ParameterizedTest
    @MethodSource("limits")
    void readsEachProvidersLimit(ProviderError error, boolean quota, String wait) {
        ModelFault fault = error.fault(NOW).orElseThrow();

        assertThat(fault.kind()).isEqualTo(quota ? ModelFault.Kind.USAGE_LIMIT : ModelFault.Kind.RATE_LIMIT);
        assertThat(Optional.ofNullable(fault.resetAt()))
                .isEqualTo(Optional.ofNullable(wait).map(Duration::parse).map(NOW::plus));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    429 | 'code':'insufficient_quota'                                        | ACCOUNT
    429 | 'type':'usage_not_included'                                        | ACCOUNT
    402 | 'type':'billing_error'                                             | ACCOUNT
    400 | 'message':'Your credit balance is too low'                         | ACCOUNT
    400 | 'status':'FAILED_PRECONDITION'                                     | ACCOUNT
    403 | 'type':'permission_error'                                          | ACCOUNT
    403 | 'code':'model_not_found'                                           | MODEL
    404 | 'type':'not_found_error','message':'model: claude-2'               | MODEL
    429 | 'message':'limit: 0','details':[{'quotaId':'RequestsPerDay'}]      | MODEL
    429 | 'message':'limit: 0.5'                                             | RATE_LIMIT
    429 | 'code':'rate_limit_exceeded','message':'Request too large for gpt' | REQUEST
    500 | 'message':'x'                                                      | OUTAGE
    529 | 'type':'overloaded_error'                                          | OUTAGE
    408 | 'message':'x'                                                      | OUTAGE
    200 | 'type':'overloaded_error'                                          | OUTAGE
    200 | 'code':'server_is_overloaded'                                      | OUTAGE
    200 | 'code':'context_length_exceeded'                                   |
    400 | 'message':'prompt is too long'                                     |
    403 | 'code':403,'message':'Key limit exceeded'                          | ACCOUNT
    403 | 'code':403,'message':'Your input was flagged'                      |
    403 | not JSON                                                           |
    404 | 'message':'no such route'                                          |
    413 | 'type':'request_too_large'                                         |
    501 | not JSON                                                           |
    """)
    void knowsWhatWaitingCures(int status, String fields, ModelFault.Kind kind) {
        assertThat(error(status, "", fields).fault(NOW).map(ModelFault::kind)).isEqualTo(Optional.ofNullable(kind));
    }
}
