package dev.coppice.orchestrator.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.orchestrator.review.ChangedFile.Content;
import dev.coppice.orchestrator.review.ChangedFile.Kind;
import dev.coppice.orchestrator.review.FileDiffHunks.Row;
import dev.coppice.orchestrator.review.FileDiffHunks.Span;
import dev.coppice.worker.git.DiffEntry.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffReaderTest {
    @TempDir
    Path folder;

    private final DiffReader diffs = new DiffReader(Map::of);

    @Test
    void namesRenamesModesBinariesAndLargeFiles() throws IOException {
        CommitRange range = change("seq 50 > a; echo run > b", """
                mv a a2; echo 51 >> a2; chmod +x b; printf '\\0' > c; ln -s b d; seq 4500000 > e""");

        assertThat(diffs.files(range, 0, 10).files())
                .extracting(
                        file -> file.after().path(),
                        ChangedFile::kind,
                        file -> file.after().mode(),
                        ChangedFile::content,
                        ChangedFile::added)
                .containsExactly(
                        tuple("a2", Kind.RENAMED, Mode.FILE, Content.TEXT, 1),
                        tuple("b", Kind.MODIFIED, Mode.EXECUTABLE, Content.SAME, 0),
                        tuple("c", Kind.ADDED, Mode.FILE, Content.BINARY, 0),
                        tuple("d", Kind.ADDED, Mode.LINK, Content.TEXT, 1),
                        tuple("e", Kind.ADDED, Mode.FILE, Content.TOO_LARGE, 0));
    }

    @Test
    void listsOnePageOfManyFiles() throws IOException {
        DiffReader.Listing page = diffs.files(change("", "for i in $(seq 100 299); do echo $i > $i; done"), 150, 2);

        assertThat(page.total()).isEqualTo(200);
        assertThat(page.files())
                .extracting(ChangedFile::number, file -> file.after().path())
                .containsExactly(tuple(150, "250"), tuple(151, "251"));
    }

    @Test
    void joinsNearEditsAndCountsTheLinesBetweenFarOnes() throws IOException {
        FileDiffHunks hunks = diffs.hunks(change("seq 100 > a", "sed -i '10d; s/^15$/x/; s/^99$/y/' a"), 0);

        assertThat(hunks.truncated()).isFalse();
        assertThat(hunks.hunks())
                .extracting(FileDiffHunks.Hunk::skipped, hunk -> hunk.rows().size())
                .containsExactly(tuple(6, 12), tuple(77, 5));
        Row last = hunks.hunks().get(1).rows().get(4);
        assertThat(List.of(last.before().number(), last.after().number())).containsExactly(100, 99);
    }

    @Test
    void marksTheWordsThatChangedUnlessTheLineIsAnother() {
        assertThat(WordChanges.between("return total + 1;", "return sum + 1;").after())
                .containsExactly(new Span("return ", false), new Span("sum", true), new Span(" + 1;", false));
        assertThat(WordChanges.between("one thing", "quite another").after())
                .containsExactly(new Span("quite another", false));
    }

    @Test
    void capsRowsAndLongLines() throws IOException {
        CommitRange range = change("", "seq 10000 > a; head -c 1000000 /dev/zero | tr '\\0' x > b");

        assertThat(diffs.hunks(range, 0).truncated()).isTrue();
        assertThat(diffs.hunks(range, 0).hunks().get(0).rows()).hasSize(HunkReader.MOST_ROWS);
        FileDiffHunks.Line line =
                diffs.hunks(range, 1).hunks().get(0).rows().get(0).after();
        assertThat(line.omittedBytes()).isEqualTo(1_000_000 - HunkReader.LONGEST_LINE_BYTES);
        assertThat(line.lacksNewline()).isTrue();
    }

    @Test
    void marksAMissingNewlineAndTakesNoLineOfTheFileForAHeader() throws IOException {
        FileDiffHunks hunks = diffs.hunks(
                change("printf -- '-- a\\n@@ -9 +9 @@\\nend' >a", "printf '++ b\\r\\n@@ -9 +9 @@\\nend' >a"), 0);

        assertThat(hunks.hunks())
                .singleElement()
                .extracting(FileDiffHunks.Hunk::skipped)
                .isEqualTo(0);
        assertThat(hunks.hunks().get(0).rows())
                .extracting(
                        row -> text(row.before()),
                        row -> text(row.after()),
                        row -> row.after().lacksNewline())
                .containsExactly(
                        tuple("-- a", "++ b\r", false),
                        tuple("@@ -9 +9 @@", "@@ -9 +9 @@", false),
                        tuple("end", "end", true));
    }

    @Test
    void showsBothSidesOfAFileThatBecameASubmodule() throws IOException {
        CommitRange range = change("echo old >a", "rm a; git init -q a; git -C a commit -q --allow-empty -m first");

        assertThat(diffs.files(range, 0, 9).files())
                .extracting(ChangedFile::kind, ChangedFile::added, ChangedFile::deleted)
                .containsExactly(tuple(Kind.MODIFIED, 1, 1));
        List<FileDiffHunks.Hunk> hunks = diffs.hunks(range, 0).hunks();
        assertThat(text(hunks.get(0).rows().get(0).before())).isEqualTo("old");
        assertThat(text(hunks.get(1).rows().get(0).after())).matches("Subproject commit \\p{XDigit}{40}");
    }

    private static String text(FileDiffHunks.Line line) {
        return String.join("", line.spans().stream().map(Span::text).toList());
    }

    private CommitRange change(String before, String after) throws IOException {
        SampleRepository repo = SampleRepository.in(folder);
        return new CommitRange(folder, repo.commit(before), repo.commit(after));
    }
}
