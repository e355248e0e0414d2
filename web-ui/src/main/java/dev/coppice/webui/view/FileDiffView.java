package dev.coppice.webui.view;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changed lines of one file. {@code cut} says that the size cap left some out. */
public record FileDiffView(boolean split, List<Hunk> hunks, boolean cut) {

    /** Neighbouring rows. {@code skipped} unchanged lines lie between it and the hunk before. */
    public record Hunk(int skipped, List<Row> rows) {

        /** One line a row: in each run of changes, all deletions and then all additions. */
        public List<Row> unified() {
            List<Row> lines = new ArrayList<>();
            List<Row> additions = new ArrayList<>();
            for (Row row : rows) {
                if (!row.changed()) {
                    lines.addAll(additions);
                    additions.clear();
                    lines.add(row);
                    continue;
                }
                if (row.before() != null) {
                    lines.add(new Row(true, row.before(), null));
                }
                if (row.after() != null) {
                    additions.add(new Row(true, null, row.after()));
                }
            }
            lines.addAll(additions);
            return lines;
        }
    }

    /** A line beside the one that took its place. */
    public record Row(
            boolean changed,
            @Nullable Line before,
            @Nullable Line after) {}

    /** {@code remark} is empty, or says what the text alone does not show. */
    public record Line(int number, List<Span> spans, String remark) {}

    /** A piece of a line, marked where it differs from the other side. */
    public record Span(String text, boolean marked) {}
}
