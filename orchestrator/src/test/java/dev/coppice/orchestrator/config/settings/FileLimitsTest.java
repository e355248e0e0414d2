package dev.coppice.orchestrator.config.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.orchestrator.config.tasks.TaskListReader;
import dev.coppice.orchestrator.error.Refusal;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What people bring fits, and the rest is refused. The packaged server meets the largest cases in SizeLimitsTest. */
class FileLimitsTest {
    static Stream<Arguments> tooMuch() {
        return Stream.of(
                Arguments.of("a.yaml", "- a\n".repeat(5001), "a.yaml has 5001 tasks"),
                Arguments.of("a.md", "- [ ] a\n".repeat(5001), "a.md has 5001 tasks"),
                Arguments.of("a.md", "\n".repeat(100_001), "more than 100000 lines"),
                Arguments.of("a.md", "- ".repeat(20_000) + "a", "has no tasks"),
                Arguments.of("stdin", "\n".repeat(1 << 20), "has no tasks"),
                Arguments.of("a.yaml", "#".repeat((3 << 20) + 1), "larger than 3 MiB"),
                Arguments.of("a.yaml", "[".repeat(100_000), "line 1: Nesting Depth exceeded max 50"),
                Arguments.of("a.yaml", "&a [*a]", "aliases expand"),
                Arguments.of("a.yaml", "&a {<<: *a}", "aliases expand"),
                Arguments.of("a.yaml", "- &a " + "a ".repeat(50_000) + "\n- *a".repeat(100), "line 84: its aliases"),
                Arguments.of(
                        "a.yaml", "? " + "a ".repeat(50_000) + "\n: [" + "a,".repeat(100) + "]", "keys are too long"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource
    void tooMuch(String name, String text, String message) {
        assertThatThrownBy(() -> TaskListReader.read(name, text))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(message);
    }

    @Test
    void aLineOfMegabytesIsReadWhole() {
        String line = "é🎉" + "x".repeat(3_000_000);

        assertThat(TaskListReader.read("a.yaml", "- |-\n  " + line + "\n- two"))
                .extracting(entry -> line.equals(entry.request().prompt()), TaskListReader.Entry::where)
                .containsExactly(tuple(true, "a.yaml, line 1"), tuple(false, "a.yaml, line 3"));
    }

    @Test
    void everyTaskOfTheLongestListMayMergeAnAlias() {
        String text = "- &first {prompt: a, agent: shell, budget: 5m}\n" + "- {<<: *first, prompt: b}\n".repeat(4999);

        assertThat(TaskListReader.read("a.yaml", text))
                .hasSize(5000)
                .allMatch(entry -> "5m".equals(entry.request().budget()));
    }
}
