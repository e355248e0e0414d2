package dev.coppice.worker.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Tokens;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The transcripts are the real CLIs' output against a scripted model. */
class AgentOutputReaderTest {
    private static final String FINAL_TEXT = "Done: the scripted command has run.";

    private final StringBuilder log = new StringBuilder();

    private static String transcript(StreamFormat format, String name) {
        return BundledFiles.text(
                AgentOutputReaderTest.class, format.name().toLowerCase(Locale.ROOT) + "-" + name + ".jsonl");
    }

    private AgentReport read(StreamFormat format, String text) {
        AgentOutputReader stream = new AgentOutputReader(format, log::append);
        text.lines().forEach(line -> stream.line(line + "\n"));
        return stream.report();
    }

    private static void assertSuccess(StreamFormat format, AgentReport report) {
        assertThat(report.error()).isNull();
        assertThat(report.session()).isNotBlank();
        assertThat(report.finalMessage()).isEqualTo(FINAL_TEXT);
        // Copilot prints no tokens.
        assertThat(report.spent().tokens()).isEqualTo(format == StreamFormat.COPILOT ? null : new Tokens(200, 40));
    }

    @ParameterizedTest
    @EnumSource(names = "TEXT", mode = EnumSource.Mode.EXCLUDE)
    void tellsASuccessInThreeLines(StreamFormat format) {
        assertSuccess(format, read(format, transcript(format, "success")));

        assertThat(log.toString())
                .matches("> \\w+: .*echo edited >> README.md.*\n  \\| committed\n" + FINAL_TEXT + "\n");
    }

    @ParameterizedTest
    @CsvSource({
        "CLAUDE, 401, false, Invalid API key",
        "CODEX, 401, false, Invalid API key",
        "GEMINI, 401, false, Invalid API key",
        "OPENCODE, 401, false, Invalid API key",
        "CODEX, 429, true, Too Many Requests",
        "GEMINI, 429, true, Rate limit",
        "OPENCODE, 429, true, Rate limit",
        "CLAUDE, usage-limit, true, 5-hour limit",
        "CODEX, usage-limit, true, usage limit",
        "GEMINI, usage-limit, true, daily quota"
    })
    void tellsALimitFromOtherFailures(StreamFormat format, String name, boolean limited, String error) {
        AgentReport report = read(format, transcript(format, name));

        assertThat(report.error()).contains(error);
        assertThat(report.limited()).isEqualTo(limited);
        assertThat(report.finalMessage()).isNull();
        assertThat(report.spent()).isEqualTo(ModelUsage.NOTHING);
    }

    @ParameterizedTest
    @CsvSource({"0.25, 0.25", "0,", "-1,", "1e300,", "1e999,"})
    void anAbsurdCostIsUnknown(String stated, Double cost) {
        String result = "{\"type\":\"result\",\"usage\":{\"input_tokens\":1},\"total_cost_usd\":" + stated + "}";

        assertThat(read(StreamFormat.CLAUDE, result).spent()).isEqualTo(new ModelUsage(new Tokens(1, 0), cost, false));
    }

    @Test
    void readsWhenClaudesLimitResets() {
        assertThat(read(StreamFormat.CLAUDE, transcript(StreamFormat.CLAUDE, "usage-limit"))
                        .limitResetsAt())
                .isEqualTo(Instant.ofEpochSecond(1_798_180_089));
    }

    @ParameterizedTest
    @EnumSource(names = "TEXT", mode = EnumSource.Mode.EXCLUDE)
    void unknownBrokenAndHugeLinesChangeNothing(StreamFormat format) {
        String noise = String.join(
                "\n",
                "",
                "a plain warning",
                "{\"type\": \"from_the_future\", \"part\": [1], \"item\": 7}",
                "{\"type\": {\"a\": null}}",
                "{\"type\": \"assistant\", \"message\": \"cut sho",
                "{\"a\":".repeat(5000),
                "{\"type\": \"huge\", \"text\": \"" + "x".repeat(2_000_000) + "\"}",
                "{\"type\": \"huge and cut" + "x".repeat(2_000_000),
                "");

        assertSuccess(format, read(format, transcript(format, "success").replace("\n", noise)));

        assertThat(log)
                .contains("a plain warning")
                .hasSizeLessThan(
                        10_000 * (int) transcript(format, "success").lines().count());
    }

    @Test
    void aSessionIdCannotPassForAnOption() {
        assertThat(read(StreamFormat.CODEX, "{\"type\": \"thread.started\", \"thread_id\": \"--last\"}")
                        .session())
                .isNull();
    }

    @Test
    void aTotalThatTheAgentKeepsAcrossTurnsIsNotAddedTwice() {
        ModelUsage earlier = new ModelUsage(new Tokens(100, 20), null, false);

        assertThat(read(StreamFormat.CODEX, transcript(StreamFormat.CODEX, "success"))
                        .total(earlier, ModelUsage.NOTHING)
                        .tokens())
                .isEqualTo(new Tokens(200, 40));
        assertThat(read(StreamFormat.GEMINI, transcript(StreamFormat.GEMINI, "success"))
                        .total(earlier, ModelUsage.NOTHING)
                        .tokens())
                .isEqualTo(new Tokens(300, 60));
    }

    @Test
    void eachResultOfClaudeIsARunningTotal() {
        List<String> log = new ArrayList<>();
        AgentOutputReader stream = new AgentOutputReader(StreamFormat.CLAUDE, log::add);
        for (String cost : List.of("0.16", "0.32", "0.48")) {
            stream.line("{\"type\":\"result\",\"usage\":{\"input_tokens\":7},\"total_cost_usd\":" + cost + "}");
        }

        assertThat(stream.report().spent().costUsd()).isEqualTo(0.48);
    }
}
