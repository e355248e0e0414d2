package dev.coppice.worker.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TerminalTextTest {
    private static final String ESCAPES =
            "\\e\\[[0-?]*+[ -/]*+[@-~]|\\e[\\]PX^_][^\\a\\e\\n]*+(?:\\a|\\e\\\\)?|\\e[ -/]*+[0-~]";
    private static final String CONTROLS = "[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069&&[^\\n\\t]]";

    @Test
    void dropsColoursTitlesAndControlsButKeepsLayout() {
        assertThat(TerminalText.plain("\033[1;31mred\033[0m\t\033]0;title\007größer\b\n\033"))
                .isEqualTo("red\tgrößer\n");
    }

    @Test
    void dropsExactlyTheControlCharacters() {
        StringBuilder all = new StringBuilder();
        IntStream.rangeClosed(0, Character.MAX_VALUE).filter(c -> c != 033).forEach(c -> all.append((char) c));
        assertThat(TerminalText.plain(all.toString())).isEqualTo(all.toString().replaceAll(CONTROLS, ""));
    }

    @Test
    void equalsDroppingAllEscapesAndThenAllControls() {
        String alphabet = "\033\033\033[]P\\;1 ma\007\n\r\233é";
        Random random = new Random(1);
        for (int sample = 0; sample < 20_000; sample++) {
            StringBuilder text = new StringBuilder();
            random.ints(12, 0, alphabet.length()).forEach(index -> text.append(alphabet.charAt(index)));
            assertThat(TerminalText.plain(text.toString()))
                    .isEqualTo(text.toString().replaceAll(ESCAPES, "").replaceAll(CONTROLS, ""));
        }
    }
}
