package dev.coppice.webui.view;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An attempt, as a line of the board, a card and a panel.
 *
 * @param isPlan whether a plan waits for approval
 * @param resumeAt when it goes on after a usage limit
 * @param turn counts the agent's runs
 * @param took the time of its turns; null until it has ended, or if it never started
 * @param costUsd null when unknown
 * @param changes null when there is no commit to look at
 */
public record AttemptView(
        String id,
        String agent,
        StateBadge state,
        boolean ended,
        boolean isPlan,
        @Nullable String reason,
        @Nullable Instant resumeAt,
        int turn,
        @Nullable Review review,
        @Nullable Progress progress,
        @Nullable Duration took,
        @Nullable String branch,
        @Nullable Changes changes,
        @Nullable Tokens tokens,
        @Nullable Double costUsd,
        boolean costEstimated,
        String commitMessage,
        @Nullable String finalMessage,
        @Nullable String errorLines,
        @Nullable Check check,
        List<Note> notes) {

    /** What runs now. {@code left} is null while no budget counts down. */
    public record Progress(String phase, @Nullable Duration left, Duration budget) {
        /** The phase of one that was cancelled, until it has ended. */
        public static final String STOPPING = "stopping";
    }

    /** What the user has done with the result. {@code pullRequest} is a web address. */
    public record Review(
            StateBadge state, String message, @Nullable String pullRequest) {}

    /** The size of the change against the base. */
    public record Changes(int files, long added, long deleted) {}

    /** Tokens in and out. */
    public record Tokens(long input, long output) {}

    /** The check's verdict and the end of its output. */
    public record Check(boolean passed, int exitCode, String output) {}

    /** A list that a reviewer should see, such as the hosts that were refused. */
    public record Note(String title, Weight weight, List<String> items) {}

    /** For what its state alone would show as a success. */
    public String tone() {
        return notes(Weight.CAUTION).isEmpty() ? state.tone() : "warn";
    }

    /** How loudly a note is shown. An alarm is on the board too, and it and a caution are repeated on accepting. */
    public enum Weight {
        ALARM,
        CAUTION,
        WARNING,
        DETAIL
    }

    public List<Note> notes(Weight weight) {
        return notes.stream().filter(note -> note.weight() == weight).toList();
    }

    /** For the question whether to accept it. */
    public String cautions() {
        return notes.stream()
                .filter(note -> note.weight() == Weight.ALARM || note.weight() == Weight.CAUTION)
                .map(Note::title)
                .collect(Collectors.joining(" · "));
    }

    boolean reviewIs(StateBadge wanted) {
        return review != null && review.state() == wanted;
    }

    boolean landed() {
        return reviewIs(StateBadge.ACCEPTED) || reviewIs(StateBadge.PULL_REQUEST);
    }

    public boolean isStopping() {
        return progress != null && progress.phase().equals(Progress.STOPPING);
    }

    public String url() {
        return "/tasks/" + id;
    }
}
