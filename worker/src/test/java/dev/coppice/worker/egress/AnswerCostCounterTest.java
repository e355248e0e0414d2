package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.spec.Price;
import dev.coppice.worker.spec.Tokens;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AnswerCostCounterTest {
    private static final Price PRICE = new Price(1e6, 10e6, 0.1e6, 2e6);

    private final RecordingListener listener = new RecordingListener();

    static Stream<Arguments> answers() {
        return Stream.of(
                Arguments.of("""
                        event: message_start
                        data: {"message":{"model":"m","usage":{"input_tokens":10,"output_tokens":1,
                        data: "cache_read_input_tokens":80,"cache_creation_input_tokens":10}}}

                        : ping
                        data: not JSON

                        event: message_delta
                        data: {"usage":{"input_tokens":10,"output_tokens":20}}

                        """, 238),
                Arguments.of("""
                        {"content":[{"usage":{"input_tokens":999},"text":"\\"usage\\": é"}],"model":"m",
                         "usage":{"input_tokens":100,"output_tokens":20,"iterations":[{"input_tokens":999}]}}
                        """, 300),
                Arguments.of("""
                        data:{"response":{"model":"m","usage":null}}\r
                        \r
                        data:{"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":80},\r
                        data:"output_tokens":20,"output_tokens_details":{"reasoning_tokens":5}}}}""", 228),
                Arguments.of("""
                        data: {"model":"m","usage":{"prompt_tokens":100,"completion_tokens":20,\
                        "prompt_tokens_details":{"cached_tokens":80}}}

                        data: [DONE]

                        """, 228),
                Arguments.of("""
                        [{"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":2}},
                         {"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":80,
                                           "candidatesTokenCount":15,"thoughtsTokenCount":5}}]
                        """, 228));
    }

    @ParameterizedTest
    @MethodSource("answers")
    void countsTheSameWhereverTheStreamIsSplit(String answer, double cost) {
        Buffer bytes = Buffer.buffer(answer);
        for (int size = 1; size <= bytes.length(); size++) {
            RecordingListener split = new RecordingListener();
            ModelAnswerReader meter =
                    new ModelAnswerReader(new AnswerCostCounter(Map.of("m", PRICE), "/", () -> "m", split));
            for (int at = 0; at < bytes.length(); at += size) {
                meter.read(bytes.getBuffer(at, Math.min(bytes.length(), at + size)));
            }
            assertThat(split.tokens()).isEqualTo(new Tokens(100, 20));
            assertThat(split.cost()).isCloseTo(cost, Offset.offset(1e-6));
        }
    }

    @ParameterizedTest
    @CsvSource({"big, x, 1", "big-mini-2030, x, 2", "big-2030, big-mini, 1", "renamed, big-mini, 2", "other, x, 3"})
    void pricesByNameThenPrefixThenStar(String answering, String asked, double cost) {
        Map<String, Price> prices = Map.of(
                "big", new Price(1e6, 0, 0, 0), "big-mini", new Price(2e6, 0, 0, 0), "*", new Price(3e6, 0, 0, 0));
        ModelAnswerReader meter =
                new ModelAnswerReader(new AnswerCostCounter(prices, "/v1/messages", () -> asked, listener));

        meter.read(JsonObject.of("model", answering, "usage", Map.of("input_tokens", 1))
                .toBuffer());

        assertThat(listener.cost()).isEqualTo(cost);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    claude-haiku-4-5-20251001                      | 'input_tokens':1000000,'output_tokens':1000000       | 6     | false
    us.anthropic.claude-haiku-4-5-20251001-v1:0    | 'input_tokens':1000000,'output_tokens':-9            | 1     | false
    anthropic/claude-opus-4.8[1m]                  | 'input_tokens':1000000                               | 5     | false
    claude-opus-4-5@20251101                       | 'cache_creation_input_tokens':2000000,'cache_creation':{'ephemeral_1h_input_tokens':1000000} | 16.25 | false
    claude-opus-5                                  | 'input_tokens':1000000,'speed':'fast'                | 10    | true
    gpt-5.6-sol                                    | 'input_tokens':200000,'input_tokens_details':{'cached_tokens':50000,'cache_write_tokens':100000} | 0.72 | false
    gpt-5.4-2026-03-05                             | 'input_tokens':1000000,'output_tokens':1000000       | 27.5  | false
    claude-opus-5-99                               | 'input_tokens':1000000,'output_tokens':1000000       | 60    | true
    gpt-99                                         | 'output_tokens':1000000                              | 180   | true
    made-up                                        | 'output_tokens':1000000                              | 50    | true
    """)
    void listPricesComeNextAndThenTheProvidersDearest(String model, String usage, double cost, boolean estimated) {
        new ModelAnswerReader(new AnswerCostCounter(Map.of("other", PRICE), "/v1/messages", () -> model, listener))
                .read(Buffer.buffer(("{'usage':{" + usage + "}}").replace('\'', '"')));

        assertThat(listener.cost()).isCloseTo(cost, Offset.offset(1e-6));
        assertThat(listener.estimated).isEqualTo(estimated);
    }

    @Test
    void goesOnAfterAnEventTooLargeToRead() {
        ModelAnswerReader meter =
                new ModelAnswerReader(new AnswerCostCounter(Map.of(), "/v1/responses", () -> "", listener));
        meter.read(Buffer.buffer("data: {\"image\":\""));
        Buffer megabyte = Buffer.buffer("a".repeat(1 << 20));
        for (int i = 0; i < 40; i++) {
            meter.read(megabyte);
        }

        meter.read(Buffer.buffer("\"}\n\ndata: {\"usage\":{\"input_tokens\":7}}\n\n"));

        assertThat(listener.tokens()).isEqualTo(new Tokens(7, 0));
    }

    @Test
    void aWholeAnswerWithNoUsageIsEstimatedBySize() {
        ModelAnswerReader answer = new ModelAnswerReader(
                new AnswerCostCounter(Map.of("m", PRICE), "/v1/chat/completions", () -> "m", listener));
        answer.read(Buffer.buffer(
                "data: {\"choices\":[{\"delta\":{}}]}\n\ndata: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n"));

        answer.end(4000);

        assertThat(listener.tokens()).isEqualTo(new Tokens(1000, 2));
        assertThat(listener.estimated).isTrue();
    }
}
