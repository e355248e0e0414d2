package dev.coppice.orchestrator.forge.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostSanitizerTest {
    private final PostSanitizer text = new PostSanitizer(
            List.of("made-up-token"), Path.of("/home/ann/shop"), Path.of("/home/ann/data"), Path.of("/home/ann"));

    @Test
    void holdsNoSecretOrLocalPath() {
        assertThat(text.quoted(
                        "made-up-token in /home/ann/shop/a.c, /home/ann/shop-2, /home/ann/data/x and /home/anna"))
                .isEqualTo("    [masked] in ./a.c, ~/shop-2, [data]/x and /home/anna\n");
    }

    @Test
    void nothingInItActsOnTheForge() {
        String quoted = text.quoted("```\r/close\n@all, fixes #3 and Closes: other/repo#4 for ann@example.com");

        assertThat(quoted.lines()).allMatch(line -> line.startsWith("    "));
        assertThat(quoted).doesNotContain("@all", "fixes #3", "Closes").contains("ann@example.com");
        assertThat(text.title("Ask @ann\nnow")).isEqualTo("Ask @\u2060ann now");
    }
}
