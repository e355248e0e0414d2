package dev.coppice.worker.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class OutputPropertiesTest {
    @Provide
    Arbitrary<String> output() {
        return Arbitraries.of(
                        "a", " ", "\n", "\r", "\t", "é", "修", "🎉", "\033", "\033[", "\033]", "31m", "\007", "\u009B",
                        "\u202E")
                .list()
                .ofMaxSize(40)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1")
    void linesLoseNothingAndStayShortHoweverTheStreamIsCut(
            @ForAll("output") String text,
            @ForAll @IntRange(min = 1, max = 9) int chunk,
            @ForAll @IntRange(min = 4, max = 20) int longest) {
        List<String> pieces = pieces(text, chunk, longest);

        assertThat(String.join("", pieces)).isEqualTo(text);
        assertThat(pieces)
                .allMatch(piece -> piece.getBytes(UTF_8).length <= longest && piece.matches("[^\n]*\n?"))
                .isEqualTo(pieces(text, 1, longest));
    }

    private static List<String> pieces(String text, int chunk, int longest) {
        List<String> pieces = new ArrayList<>();
        LineSplitter lines = new LineSplitter(longest, pieces::add);
        byte[] bytes = text.getBytes(UTF_8);
        for (int at = 0; at < bytes.length; at += chunk) {
            lines.accept(Arrays.copyOfRange(bytes, at, Math.min(at + chunk, bytes.length)));
        }
        lines.finish();
        return pieces;
    }

    @Property(seed = "1")
    void plainTextSteersNoTerminalAndKeepsItsLines(@ForAll("output") String text) {
        String plain = TerminalText.plain(text);

        assertThat(plain).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\n\t]]");
        assertThat(plain.replaceAll("[^\n]", "")).isEqualTo(text.replaceAll("[^\n]", ""));
        assertThat(TerminalText.line(text, 10).codePoints())
                .hasSizeLessThanOrEqualTo(10)
                .doesNotContain((int) '\n');
    }
}
