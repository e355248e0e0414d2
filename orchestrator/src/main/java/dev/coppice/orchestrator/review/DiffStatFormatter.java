package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.worker.output.TerminalText;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A change as a line for each file, and the sums. */
public final class DiffStatFormatter {
    private DiffStatFormatter() {}

    /** Empty if there are no files. */
    public static String of(List<ChangedFile> files) {
        if (files.isEmpty()) {
            return "";
        }
        int width = files.stream().mapToInt(file -> counts(file).length()).max().orElseThrow();
        AttemptJson.Diff sums = new AttemptJson.Diff(
                files.size(),
                files.stream().mapToInt(ChangedFile::added).sum(),
                files.stream().mapToInt(ChangedFile::deleted).sum());
        return files.stream()
                .map(file -> String.format("%-" + width + "s  %s%n", counts(file), name(file)))
                .collect(Collectors.joining("", "", AttemptFigureFormatter.diff(sums) + "\n"));
    }

    private static String counts(ChangedFile file) {
        return switch (file.content()) {
            case BINARY -> "binary";
            case TOO_LARGE -> "large";
            case TEXT, SAME -> "+" + file.added() + " -" + file.deleted();
        };
    }

    private static String name(ChangedFile file) {
        return Stream.of(file.before(), file.after())
                .filter(Objects::nonNull)
                .map(version -> TerminalText.line(version.path(), 1000))
                .distinct()
                .collect(Collectors.joining(" => "));
    }
}
