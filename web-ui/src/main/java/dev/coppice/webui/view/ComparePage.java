package dev.coppice.webui.view;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task's attempts side by side, the best first.
 *
 * @param notes what could not be worked out
 * @param previews whether the project says how to run a result for a look
 * @param fileCount all the files that were changed, of which {@code files} are the first
 */
public record ComparePage(
        TaskView task,
        String verdict,
        @Nullable String reviewer,
        CheckRunGridView evidence,
        String rule,
        List<String> notes,
        List<Column> columns,
        int fileCount,
        List<File> files,
        boolean previews) {

    /**
     * One attempt.
     *
     * @param merge null when it has no result
     * @param size of {@code change}
     * @param clashes conflicts with other tasks' results
     * @param outcome of accepting or discarding it, once that was asked for
     * @param open whether its result still waits for a decision
     * @param offersResolution whether it conflicts before any accept, whose outcome has its own button for that
     */
    public record Column(
            int rank,
            String reason,
            AttemptView attempt,
            @Nullable Finding merge,
            @Nullable ChangeToAcceptView change,
            AttemptView.@Nullable Changes size,
            List<Finding> clashes,
            List<Finding> flags,
            @Nullable Outcome outcome,
            boolean open,
            boolean offersResolution) {

        public boolean recommended() {
            return rank == 1
                    && attempt.state() == StateBadge.DONE
                    && merge != null
                    && attempt.notes(AttemptView.Weight.CAUTION).isEmpty();
        }

        /** The titles of its flags, on one line. */
        public String cautions() {
            return String.join(
                    " · ",
                    Stream.concat(
                                    attempt.notes(AttemptView.Weight.CAUTION).stream()
                                            .map(AttemptView.Note::title),
                                    flags.stream().map(Finding::title))
                            .toList());
        }
    }

    /** A short statement about the first few of {@code count} names. {@code url} leads to what it is about. */
    public record Finding(
            String tone,
            String title,
            int count,
            List<String> names,
            @Nullable String url) {}

    /** {@code resolvable} offers to hand the conflicts to the agent. */
    public record Outcome(
            StateBadge state,
            String tone,
            String message,
            List<String> conflicts,
            @Nullable String output,
            @Nullable String pullRequest,
            boolean resolvable) {}

    /** A row of the matrix. */
    public record File(String path, List<Change> changes) {
        public @Nullable Change by(Column column) {
            return changes.stream()
                    .filter(change -> change.attempt().equals(column.attempt().id()))
                    .findFirst()
                    .orElse(null);
        }
    }

    /** {@code same} is a letter that equal changes of one file share. */
    public record Change(
            String attempt,
            String kind,
            int added,
            int deleted,
            @Nullable String same,
            String url) {}

    public List<Column> results() {
        return columns.stream().filter(column -> column.merge() != null).toList();
    }

    /** The best few others. The diff page offers all of them. */
    public List<Column> rivalsOf(Column column) {
        return results().stream()
                .filter(other -> other.rank() != column.rank())
                .limit(4)
                .toList();
    }

    public boolean hasEqualChanges() {
        return files.stream().flatMap(file -> file.changes().stream()).anyMatch(change -> change.same() != null);
    }
}
