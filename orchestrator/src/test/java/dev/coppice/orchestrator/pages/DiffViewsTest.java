package dev.coppice.orchestrator.pages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.review.ChangedFile;
import dev.coppice.orchestrator.review.FileDiffHunks;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.worker.git.DiffEntry;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiffViewsTest {
    @Test
    void charactersThatHideOrReorderTextAreShown() {
        assertThat(shown(new FileDiffHunks.Span("a\u202Eb\u001b[2J\tc\rd", false)))
                .isEqualTo("a‹U+202E›b‹U+001B›[2J\tc‹U+000D›d");
    }

    @Test
    void theBytesOfANameThatIsNotUtf8AreShown() {
        assertThat(DiffViews.visible("caf\uDCE9 🌳")).isEqualTo("caf‹0xE9› 🌳");
    }

    @Test
    void aLineEndingIsShownOnlyWhereItIsTheChange() {
        assertThat(shown(new FileDiffHunks.Span("a\r", false))).isEqualTo("a");
        assertThat(shown(new FileDiffHunks.Span("\r", true))).isEqualTo("‹U+000D›");
    }

    @Test
    void aNewExecutableBinaryIsFlagged() {
        ChangedFile.Version after = new ChangedFile.Version("bin/a\nb", DiffEntry.Mode.EXECUTABLE, 2500);
        DiffPage.File file = DiffViews.file(
                new ChangedFile(0, ChangedFile.Kind.ADDED, null, after, ChangedFile.Content.BINARY, 0, 0));

        assertThat(file.path()).isEqualTo("bin/a‹U+000A›b");
        assertThat(file.remarks()).containsExactly("now executable", "binary");
        assertThat(file.unread()).isEqualTo("A binary file, 2.5 kB.");
    }

    private static String shown(FileDiffHunks.Span span) {
        FileDiffHunks.Row row = new FileDiffHunks.Row(true, null, new FileDiffHunks.Line(1, List.of(span), 0, false));
        FileDiffHunks hunks = new FileDiffHunks(List.of(new FileDiffHunks.Hunk(0, List.of(row))), false);
        return DiffViews.lines(hunks, false)
                .hunks()
                .get(0)
                .rows()
                .get(0)
                .after()
                .spans()
                .get(0)
                .text();
    }
}
