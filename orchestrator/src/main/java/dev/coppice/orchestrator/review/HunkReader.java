package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.review.Hunks.Hunk;
import dev.coppice.orchestrator.review.Hunks.Line;
import dev.coppice.orchestrator.review.Hunks.Row;
import dev.coppice.orchestrator.review.Hunks.Span;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jgit.diff.Edit;
import org.eclipse.jgit.diff.RawText;
import org.jspecify.annotations.Nullable;

/** Turns a file's edits into rows, and stops at the size that a page can take. */
final class HunkReader {
    static final int MOST_ROWS = 3000;
    static final int LONGEST_LINE_BYTES = 2000;
    private static final int MOST_BYTES = 400_000;
    private static final int CONTEXT = 3;

    private final TextChange change;
    private final List<Hunk> hunks = new ArrayList<>();
    private List<Row> rows = new ArrayList<>();
    private int rowCount;
    private int byteCount;

    private HunkReader(TextChange change) {
        this.change = change;
    }

    static Hunks read(TextChange change) {
        HunkReader reader = new HunkReader(change);
        boolean whole = reader.readEdits();
        return new Hunks(reader.hunks, !whole);
    }

    private boolean readEdits() {
        int shownUpTo = 0;
        List<Edit> edits = change.edits();
        for (int i = 0; i < edits.size(); i++) {
            Edit edit = edits.get(i);
            int from = Math.max(shownUpTo, edit.getBeginA() - CONTEXT);
            if (i == 0 || from > shownUpTo) {
                rows = new ArrayList<>();
                hunks.add(new Hunk(from - shownUpTo, rows));
            }
            addContext(from, edit.getBeginA(), edit.getBeginB() - edit.getBeginA());
            if (!addEdit(edit)) {
                return false;
            }
            int next = i + 1 < edits.size()
                    ? edits.get(i + 1).getBeginA()
                    : change.before().size();
            shownUpTo = Math.min(next, edit.getEndA() + CONTEXT);
            addContext(edit.getEndA(), shownUpTo, edit.getEndB() - edit.getEndA());
        }
        return true;
    }

    private void addContext(int from, int to, int shift) {
        for (int index = from; index < to; index++) {
            add(new Row(false, line(change.before(), index), line(change.after(), index + shift)));
        }
    }

    private boolean addEdit(Edit edit) {
        for (int i = 0; i < Math.max(edit.getLengthA(), edit.getLengthB()); i++) {
            if (rowCount >= MOST_ROWS || byteCount >= MOST_BYTES) {
                return false;
            }
            add(changedRow(
                    i < edit.getLengthA() ? line(change.before(), edit.getBeginA() + i) : null,
                    i < edit.getLengthB() ? line(change.after(), edit.getBeginB() + i) : null));
        }
        return true;
    }

    private void add(Row row) {
        rows.add(row);
        rowCount++;
    }

    private static Row changedRow(@Nullable Line before, @Nullable Line after) {
        if (before == null || after == null) {
            return new Row(true, before, after);
        }
        WordChanges words = WordChanges.between(
                before.spans().get(0).text(), after.spans().get(0).text());
        return new Row(true, withSpans(before, words.before()), withSpans(after, words.after()));
    }

    private static Line withSpans(Line line, List<Span> spans) {
        return new Line(line.number(), spans, line.omittedBytes(), line.lacksNewline());
    }

    private Line line(RawText text, int index) {
        ByteBuffer bytes = text.getRawString(index);
        int kept = Math.min(bytes.remaining(), LONGEST_LINE_BYTES);
        byteCount += kept;
        String content =
                new String(bytes.array(), bytes.arrayOffset() + bytes.position(), kept, StandardCharsets.UTF_8);
        boolean lacksNewline = index == text.size() - 1 && text.isMissingNewlineAtEnd();
        return new Line(index + 1, List.of(new Span(content, false)), bytes.remaining() - kept, lacksNewline);
    }
}
