package dev.coppice.orchestrator.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.review.FileDiffHunks.Hunk;
import dev.coppice.orchestrator.review.FileDiffHunks.Line;
import dev.coppice.orchestrator.review.FileDiffHunks.Row;
import dev.coppice.orchestrator.review.FileDiffHunks.Span;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the unified diff of one file into rows, and keeps no more of it than a page can show. */
final class HunkReader {
    static final int MOST_ROWS = 3000;
    static final int LONGEST_LINE_BYTES = 2000;
    private static final int MOST_CHARACTERS = 400_000;
    private static final Pattern HUNK_HEADER = Pattern.compile("@ -(\\d+)(?:,\\d+)? \\+(\\d+)");

    private final BufferedInputStream patch;
    private final byte[] lineBuffer = new byte[LONGEST_LINE_BYTES];
    private final List<Hunk> hunks = new ArrayList<>();
    private final List<Line> deleted = new ArrayList<>();
    private final List<Line> added = new ArrayList<>();
    private List<Row> rows = new ArrayList<>();
    private boolean inHunk;
    private int oldNumber = 1;
    private int newNumber = 1;
    private int rowCount;
    private int characterCount;
    private boolean truncated;

    private HunkReader(InputStream patch) {
        this.patch = new BufferedInputStream(patch);
    }

    static FileDiffHunks read(InputStream patch) throws IOException {
        HunkReader reader = new HunkReader(patch);
        reader.readLines();
        // Git cannot exit before all of its output is read.
        patch.transferTo(OutputStream.nullOutputStream());
        return new FileDiffHunks(reader.hunks, reader.truncated);
    }

    private void readLines() throws IOException {
        for (int marker = patch.read(); marker >= 0 && !truncated; marker = patch.read()) {
            if (inHunk && marker == '-') {
                keep(readLine(oldNumber++), deleted);
            } else if (inHunk && marker == '+') {
                keep(readLine(newNumber++), added);
            } else if (inHunk && marker == ' ') {
                addChangedRows();
                Line line = readLine(oldNumber++);
                add(new Row(
                        false, line, new Line(newNumber++, line.spans(), line.omittedBytes(), line.lacksNewline())));
            } else {
                addChangedRows();
                readHeader();
            }
        }
        addChangedRows();
    }

    /** A file that became a submodule, or the reverse, has two patches, and so file headers after its first hunk. */
    private void readHeader() throws IOException {
        Matcher header = HUNK_HEADER.matcher(text(readLine(0)));
        inHunk = header.lookingAt();
        truncated |= inHunk && isFull();
        if (inHunk && !truncated) {
            int start = Integer.parseInt(header.group(1));
            rows = new ArrayList<>();
            hunks.add(new Hunk(Math.max(0, start - oldNumber), rows));
            oldNumber = start;
            newNumber = Integer.parseInt(header.group(2));
        }
    }

    private Line readLine(int number) throws IOException {
        int length = 0;
        for (int next = patch.read(); next >= 0 && next != '\n'; next = patch.read()) {
            if (length < lineBuffer.length) {
                lineBuffer[length] = (byte) next;
            }
            length++;
        }
        int kept = Math.min(length, lineBuffer.length);
        // Git follows a last line that has no newline with a note, which starts with a backslash.
        patch.mark(1);
        boolean lacksNewline = patch.read() == '\\';
        patch.reset();
        Line line = new Line(
                number, List.of(new Span(new String(lineBuffer, 0, kept, UTF_8), false)), length - kept, lacksNewline);
        if (lacksNewline) {
            readLine(0);
        }
        return line;
    }

    /** One line over the limit is enough to show that the diff is truncated. */
    private static void keep(Line line, List<Line> lines) {
        if (lines.size() <= MOST_ROWS) {
            lines.add(line);
        }
    }

    /** Puts each line of a run of deletions beside the addition that replaced it. */
    private void addChangedRows() {
        for (int i = 0; i < Math.max(deleted.size(), added.size()) && !truncated; i++) {
            truncated = isFull();
            if (!truncated) {
                add(changedRow(i < deleted.size() ? deleted.get(i) : null, i < added.size() ? added.get(i) : null));
            }
        }
        deleted.clear();
        added.clear();
    }

    private boolean isFull() {
        return rowCount >= MOST_ROWS || characterCount >= MOST_CHARACTERS;
    }

    private void add(Row row) {
        if (!truncated) {
            rows.add(row);
            rowCount++;
            characterCount += text(row.before()).length() + text(row.after()).length();
        }
    }

    private static Row changedRow(@Nullable Line before, @Nullable Line after) {
        if (before == null || after == null) {
            return new Row(true, before, after);
        }
        WordChanges words = WordChanges.between(text(before), text(after));
        return new Row(true, withSpans(before, words.before()), withSpans(after, words.after()));
    }

    private static String text(@Nullable Line line) {
        return line == null
                ? ""
                : String.join("", line.spans().stream().map(Span::text).toList());
    }

    private static Line withSpans(Line line, List<Span> spans) {
        return new Line(line.number(), spans, line.omittedBytes(), line.lacksNewline());
    }
}
