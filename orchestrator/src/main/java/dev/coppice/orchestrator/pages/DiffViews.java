package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.review.ChangedFile;
import dev.coppice.orchestrator.review.ChangedFile.Content;
import dev.coppice.orchestrator.review.ChangedFile.Version;
import dev.coppice.orchestrator.review.FileDiffHunks;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.webui.view.FileDiffView;
import dev.coppice.webui.view.PageFormat;
import dev.coppice.worker.git.DiffEntry.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns diffs into the views of the diff page. */
final class DiffViews {
    /** Characters that would hide or reorder what a reviewer reads. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}&&[^\\t]]");

    private static final int MOST_LINES_OPEN = 400;

    private DiffViews() {}

    static DiffPage.File file(ChangedFile file) {
        Version before = file.before();
        Version latest = Objects.requireNonNull(file.after() == null ? before : file.after());
        boolean moved = before != null && !before.path().equals(latest.path());
        return new DiffPage.File(
                file.number(),
                file.kind().name().toLowerCase(Locale.ROOT),
                visible(latest.path()),
                moved ? visible(Objects.requireNonNull(before).path()) : "",
                file.added(),
                file.deleted(),
                remarks(file, latest),
                whyNoLines(file, latest),
                file.content() != Content.SAME
                        && file.after() != null
                        && file.added() + file.deleted() <= MOST_LINES_OPEN);
    }

    private static List<String> remarks(ChangedFile file, Version latest) {
        List<String> remarks = new ArrayList<>();
        Mode was = file.before() == null ? Mode.FILE : file.before().mode();
        if (latest.mode() == Mode.LINK || latest.mode() == Mode.SUBMODULE) {
            remarks.add(latest.mode() == Mode.LINK ? "symbolic link" : "submodule");
        } else if (was == Mode.LINK || was == Mode.SUBMODULE) {
            remarks.add(was == Mode.LINK ? "was a symbolic link" : "was a submodule");
        }
        if (latest.mode() == Mode.EXECUTABLE
                ? was != Mode.EXECUTABLE
                : was == Mode.EXECUTABLE && latest.mode() == Mode.FILE) {
            remarks.add(latest.mode() == Mode.EXECUTABLE ? "now executable" : "no longer executable");
        }
        if (file.content() == Content.BINARY || file.content() == Content.TOO_LARGE) {
            remarks.add(file.content() == Content.BINARY ? "binary" : "large");
        }
        return remarks;
    }

    private static String whyNoLines(ChangedFile file, Version latest) {
        String sizes = Stream.of(file.before(), file.after())
                .filter(Objects::nonNull)
                .map(version -> PageFormat.bytes(version.bytes()))
                .collect(Collectors.joining(" → "));
        return switch (file.content()) {
            case TEXT -> "";
            case SAME ->
                latest.bytes() == 0 && latest.mode() != Mode.SUBMODULE ? "An empty file." : "The content is unchanged.";
            case BINARY -> "A binary file, " + sizes + ".";
            case TOO_LARGE -> "Too large to show, " + sizes + ".";
        };
    }

    static FileDiffView lines(FileDiffHunks hunks, boolean split) {
        List<FileDiffView.Hunk> views = hunks.hunks().stream()
                .map(hunk -> new FileDiffView.Hunk(
                        hunk.skipped(), hunk.rows().stream().map(DiffViews::row).toList()))
                .toList();
        return new FileDiffView(split, views, hunks.truncated());
    }

    /** In place of a file's lines. */
    static FileDiffView notice(String text) {
        FileDiffView.Line line = new FileDiffView.Line(1, List.of(), text);
        return new FileDiffView(
                false, List.of(new FileDiffView.Hunk(0, List.of(new FileDiffView.Row(false, line, line)))), false);
    }

    private static FileDiffView.Row row(FileDiffHunks.Row row) {
        return new FileDiffView.Row(row.changed(), line(row.before()), line(row.after()));
    }

    private static FileDiffView.@Nullable Line line(FileDiffHunks.@Nullable Line line) {
        if (line == null) {
            return null;
        }
        List<FileDiffView.Span> spans = new ArrayList<>();
        for (FileDiffHunks.Span span : line.spans()) {
            // The return of a CRLF ending is shown only where it is the change.
            boolean ending = spans.size() == line.spans().size() - 1
                    && !span.differs()
                    && span.text().endsWith("\r");
            String text = ending ? span.text().substring(0, span.text().length() - 1) : span.text();
            spans.add(new FileDiffView.Span(visible(text), span.differs()));
        }
        if (line.omittedBytes() > 0) {
            return new FileDiffView.Line(
                    line.number(), spans, "… " + PageFormat.bytes(line.omittedBytes()) + " more on this line");
        }
        return new FileDiffView.Line(line.number(), spans, line.lacksNewline() ? "no newline at the end" : "");
    }

    static String visible(String text) {
        return INVISIBLE.matcher(text).replaceAll(found -> codeOf(found.group().codePointAt(0)));
    }

    /** A lone surrogate stands for a byte of a file name that is not UTF-8. */
    private static String codeOf(int codePoint) {
        return Character.getType(codePoint) == Character.SURROGATE
                ? "‹0x%02X›".formatted(codePoint & 0xFF)
                : "‹U+%04X›".formatted(codePoint);
    }
}
