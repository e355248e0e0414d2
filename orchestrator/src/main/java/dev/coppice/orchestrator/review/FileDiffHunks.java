package dev.coppice.orchestrator.review;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changed lines of a file with their context. {@code truncated} says that the size limit left changes out. */
public record FileDiffHunks(List<Hunk> hunks, boolean truncated) {

    /** {@code skipped} unchanged lines come before it. */
    public record Hunk(int skipped, List<Row> rows) {}

    /** A line beside the one that took its place. */
    public record Row(
            boolean changed,
            @Nullable Line before,
            @Nullable Line after) {}

    /** {@code omittedBytes} were cut from the end of a very long line. */
    public record Line(int number, List<Span> spans, int omittedBytes, boolean lacksNewline) {}

    /** A piece of a line, and whether the other side lacks it. */
    public record Span(String text, boolean differs) {}
}
