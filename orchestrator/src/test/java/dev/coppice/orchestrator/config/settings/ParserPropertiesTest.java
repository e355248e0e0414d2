package dev.coppice.orchestrator.config.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.tasks.TaskListReader;
import dev.coppice.orchestrator.config.value.ByteSize;
import dev.coppice.orchestrator.config.value.CommandSplitter;
import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.config.value.HostPortAddress;
import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.spec.AmountFormat;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

/** Each reader of settings gives back what was written, and refuses all else in words. */
@PropertyDefaults(tries = 300)
class ParserPropertiesTest {
    private static final String SEED = "1";

    private static Arbitrary<String> joined(String... pieces) {
        return Arbitraries.of(pieces).list().ofMaxSize(14).map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<String> nearlyAmounts() {
        return joined(
                "1", "0", "999999999", ".", ",", "-", " ", "h", "m", "min", "s", "GiB", "k", ":", "[", "]", "e", "é");
    }

    @Provide
    Arbitrary<String> nearlyLists() {
        return joined(
                "- ",
                "- ",
                "\n",
                "\n",
                "  ",
                "\t",
                "prompt: ",
                "n: ",
                "tasks:",
                "defaults: ",
                "agent: ",
                "improve: ",
                "parameters: ",
                "scripts: ",
                "a",
                "1",
                "~",
                "[",
                "]",
                "{",
                "}",
                ",",
                "&a ",
                "*a",
                "<<: ",
                "? ",
                "|",
                "'",
                "\"",
                "\\",
                "\\x",
                "\\U",
                "!!set ",
                "!",
                "%",
                " #",
                "---",
                "[ ] ",
                "[x] ",
                "> ",
                "```",
                "🎉",
                "\r");
    }

    @Provide
    Arbitrary<String> prompts() {
        return joined(
                        "Fix", " ", "\n", "no", "1.10", "#12", ": ", "'", "\"", "\\", "/", "\t", "- ", "é", "🎉", "*a",
                        "{")
                .map(text -> "x" + text);
    }

    @Property(seed = SEED)
    void aDurationReadsBackAsItIsShown(@ForAll @IntRange(max = 300_000_000) int seconds) {
        Duration duration = Duration.ofSeconds(seconds);

        assertThat(Durations.parse(AmountFormat.duration(duration))).isEqualTo(duration);
    }

    @Property(seed = SEED)
    void theSpellingOfADurationDoesNotCount(
            @ForAll @IntRange(max = 999) int hours, @ForAll @IntRange(max = 999) int minutes) {
        assertThat(Stream.of("%dh%dm", " %d hours %d MIN ", "%d.0hr\u00A0%dminutes"))
                .map(form -> Durations.parse(String.format(Locale.ROOT, form, hours, minutes)))
                .containsOnly(Duration.ofHours(hours).plusMinutes(minutes));
        assertThatThrownBy(() -> Durations.parse(Integer.toString(minutes))).hasMessageContaining("no unit");
    }

    @Property(seed = SEED)
    void aSizeReadsBackAsItIsShown(
            @ForAll @IntRange(min = 1, max = 1023) int count, @ForAll @IntRange(min = 1, max = 4) int power) {
        long bytes = (long) count << (10 * power);

        assertThat(ByteSize.parse(AmountFormat.size(bytes)).bytes()).isEqualTo(bytes);
    }

    @Property(seed = SEED, tries = 1000)
    void anAmountOrAddressIsReadOrRefusedWithTheFix(@ForAll("nearlyAmounts") String text) {
        List<BooleanSupplier> readers = List.of(
                () -> !Durations.parse(text).isNegative(),
                () -> ByteSize.parse(text).bytes() >= 0,
                () -> HostPortAddress.parse(text)
                        .equals(HostPortAddress.parse(
                                HostPortAddress.parse(text).toString())));
        for (BooleanSupplier reader : readers) {
            try {
                assertThat(reader.getAsBoolean()).isTrue();
            } catch (IllegalArgumentException e) {
                assertThat(e)
                        .isExactlyInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("; ");
            }
        }
    }

    @Property(seed = SEED)
    void textIsTheSameHoweverItWasSaved(@ForAll("prompts") String text, @ForAll boolean mark, @ForAll boolean crlf) {
        String saved = (mark ? "\uFEFF" : "") + (crlf ? text.replace("\n", "\r\n") : text);

        assertThat(mark ? Stream.of("UTF-8", "UTF-16LE", "UTF-16BE") : Stream.of("UTF-8"))
                .map(charset -> TextFiles.decode(saved.getBytes(Charset.forName(charset)), "a"))
                .containsOnly(text);
    }

    @Property(seed = SEED)
    void anyBytesAreTextOrRefusedByName(@ForAll @Size(max = 8) byte[] bytes) {
        try {
            assertThat(TextFiles.decode(bytes, "a.txt")).doesNotContain("\0", "\r");
        } catch (Refusal refusal) {
            assertThat(refusal).hasMessageStartingWith("a.txt");
        }
    }

    @Property(seed = SEED, tries = 100)
    void aListKeepsItsPromptsAsJsonAndAsYaml(@ForAll @Size(min = 1, max = 5) List<@From("prompts") String> prompts)
            throws IOException {
        assertThat(promptsOf("a.json", Json.write(prompts))).isEqualTo(prompts);
        assertThat(promptsOf("a.yaml", new YAMLMapper().writeValueAsString(prompts)))
                .isEqualTo(prompts);
    }

    @Property(seed = SEED, tries = 100)
    void aChecklistKeepsItsOpenItems(@ForAll @Size(min = 1, max = 5) List<@From("prompts") String> prompts) {
        List<String> items = prompts.stream()
                .map(prompt -> prompt.replace('\n', ' ').strip())
                .toList();
        String text = items.stream()
                .map(item -> "- [ ] " + item + "\n- [x] " + item + "\n")
                .collect(Collectors.joining());

        assertThat(promptsOf("a.md", text)).isEqualTo(items);
    }

    @Property(seed = SEED, tries = 1500)
    void anyListIsReadOrRefusedByName(@ForAll("nearlyLists") String text) {
        for (String name : List.of("a.yaml", "a.md")) {
            try {
                assertThat(TaskListReader.read(name, text)).isNotEmpty();
            } catch (Refusal refusal) {
                assertThat(refusal).hasMessageStartingWith(name).hasMessageNotContaining("Exception");
            }
        }
    }

    @Property(seed = SEED, tries = 25)
    void theShellReadsAValueBackInsideAnyQuotes(
            @ForAll @StringLength(max = 12) @Chars({'a', ' ', '\'', '"', '\\', '$', '`', '(', ')', '*', '\n'})
                    String value)
            throws IOException {
        String script = Stream.of("", "'", "\"")
                .map(quote -> "printf %s " + quote + ShellQuoting.after("printf %s " + quote, value) + quote + "\n")
                .collect(Collectors.joining());

        assertThat(new ProcessBuilder("sh", "-c", script)
                        .start()
                        .getInputStream()
                        .readAllBytes())
                .asString(UTF_8)
                .isEqualTo(value.repeat(3));
    }

    private static List<String> promptsOf(String name, String text) {
        return TaskListReader.read(name, text).stream()
                .map(entry -> entry.request().prompt())
                .toList();
    }

    @Property(seed = SEED)
    void aCommandInOneLineGivesBackItsWords(
            @ForAll @Size(max = 6) List<@Chars({'a', ' ', '=', '"', '\\', 'é'}) @StringLength(max = 6) String> values) {
        String line = values.stream().map(value -> " --say='" + value + "'").collect(Collectors.joining());

        assertThat(CommandSplitter.of("\"my agent\"" + line))
                .isEqualTo(Stream.concat(Stream.of("my agent"), values.stream().map(value -> "--say=" + value))
                        .toList());
        assertThatThrownBy(() -> CommandSplitter.of("agent" + line + " 'open")).hasMessageContaining("not closed");
    }

    @Property(seed = SEED)
    void aDurationEndsAtTenYears(@ForAll @IntRange(min = 3660, max = 100_000) int days) {
        assertThat(Durations.parse("3650d").toDays()).isEqualTo(3650);
        assertThatThrownBy(() -> Durations.parse(days + "d")).hasMessageContaining("more than ten years");
    }

    @Property(seed = SEED)
    void aWindowsPathInDoubleQuotesIsRefusedAtItsLine(@ForAll @IntRange(max = 20) int above) {
        String text = "# A comment.\n".repeat(above) + "path: \"C:\\Users\\me\"\nnext: 1\n";

        assertThatThrownBy(() -> new YamlFile("a.yaml", text))
                .hasMessageStartingWith("a.yaml, line " + (above + 1) + ":");
    }
}
