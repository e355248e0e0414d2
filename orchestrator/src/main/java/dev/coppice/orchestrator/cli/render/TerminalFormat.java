package dev.coppice.orchestrator.cli.render;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How values read in the terminal. */
public final class TerminalFormat {
    private TerminalFormat() {}

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    public static String duration(long seconds) {
        if (seconds < 60) {
            return seconds + "s";
        }
        return seconds < 3600
                ? units(seconds / 60, "m", seconds % 60, "s")
                : units(seconds / 3600, "h", seconds / 60 % 60, "m");
    }

    private static String units(long large, String largeUnit, long small, String smallUnit) {
        return large + largeUnit + (small == 0 ? "" : " " + small + smallUnit);
    }

    /** How long an attempt's turns have run. Empty before it starts. */
    public static String elapsed(AttemptJson attempt) {
        return attempt.startedAt() == null ? "" : elapsed(attempt.workedSeconds());
    }

    static String elapsed(@Nullable Double seconds) {
        return seconds == null ? "" : duration(seconds.longValue());
    }

    static String time(Instant instant) {
        return DateTimeFormatter.ofPattern("EEE d MMM HH:mm z", Locale.ENGLISH)
                .format(instant.atZone(ZoneId.systemDefault()));
    }

    public static String agent(AttemptJson attempt) {
        return TerminalText.line(attempt.describeAgent(), 40);
    }

    public static String state(AttemptJson attempt) {
        boolean inPhase = attempt.state() == StateName.RUNNING && attempt.phase() != null;
        return attempt.state()
                + (inPhase ? " (" + attempt.phase() + ")" : attempt.needsTestEdits() ? " (by test edits)" : "");
    }

    public static String changes(AttemptJson attempt) {
        return changes(attempt.diff());
    }

    static String changes(AttemptJson.@Nullable Diff diff) {
        return diff == null || diff.files() == 0 ? "" : AttemptFigureFormatter.diff(diff);
    }

    static String cost(@Nullable Double usd, boolean estimated) {
        if (usd == null) {
            return "cost unknown";
        }
        return AttemptFigureFormatter.cost(usd, estimated);
    }

    public static String repo(TaskJson task) {
        return TerminalText.line(task.repo().substring(task.repo().lastIndexOf('/') + 1), 20);
    }

    public static String title(TaskJson task) {
        return (task.network().equals("host") ? "[host network] " : "") + TerminalText.line(task.title(), 72);
    }

    public static String cause(IOException problem) {
        if (problem instanceof NoSuchFileException) {
            return "no such file";
        }
        if (problem instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (problem instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        return Objects.requireNonNullElse(
                problem.getMessage(), problem.getClass().getSimpleName());
    }

    /** Rows in aligned columns. */
    public static String table(List<List<String>> rows) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> row.get(column)
                                + " ".repeat(widths[column] - row.get(column).length()))
                        .collect(Collectors.joining("  "))
                        .stripTrailing())
                .collect(Collectors.joining("\n"));
    }

    public static String shortCommit(String commit) {
        return commit.substring(0, Math.min(10, commit.length()));
    }
}
