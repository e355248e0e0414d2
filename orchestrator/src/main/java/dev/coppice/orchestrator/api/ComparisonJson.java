package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A task's attempts side by side. File names came from agents, and are untrusted.
 *
 * @param target the branch that the task started from, if any. An attempt's own {@code target} may be another
 * @param verdict which attempt is first and why, in a sentence or two
 * @param rule how attempts are ranked, in words
 * @param notes what could not be worked out, and why
 * @param attempts the best first
 * @param fileCount how many files any attempt changed
 * @param files the first of them, with those that most attempts changed on top
 */
public record ComparisonJson(
        String task,
        String title,
        @Nullable String target,
        String verdict,
        TaskRankingJson.@Nullable Reviewer reviewer,
        String rule,
        List<String> notes,
        List<Entry> attempts,
        int fileCount,
        List<Row> files) {

    /** The {@code done} attempt of the highest rank, unless none has a result left. */
    public Optional<AttemptJson> best() {
        return attempts.stream()
                .filter(entry -> entry.merge() != null)
                .map(Entry::attempt)
                .filter(attempt -> attempt.state() == StateName.DONE)
                .findFirst();
    }

    /** The attempt that accepting the whole task stands for. {@code ended} is the task's. */
    public AttemptJson toAccept(boolean ended) {
        UserMessage nameOne =
                UserMessage.of("; ", MessageTerms.compare(task), " shows its attempts, of which you can name one");
        if (!ended) {
            throw Refusal.badInput("task " + task + " has no final rank yet; wait for it, or name one of its attempts");
        }
        if (attempts.stream()
                .anyMatch(entry -> entry.attempt().review() != null
                        && entry.attempt().review().landed()
                        && !entry.isUndone())) {
            throw Refusal.badInput(UserMessage.of("a result of task " + task + " was accepted already", nameOne));
        }
        return best().orElseThrow(() ->
                Refusal.badInput(UserMessage.of("task " + task + " has no result that is done", nameOne)));
    }

    /**
     * One attempt.
     *
     * @param rank counted from one
     * @param reason why it has that rank
     * @param merge null when it has nothing to merge, as {@code change} is
     * @param clashes the unreviewed results of other tasks that it conflicts with
     */
    public record Entry(
            int rank,
            String reason,
            AttemptJson attempt,
            List<Flag> flags,
            @Nullable Merge merge,
            @Nullable Change change,
            List<Clash> clashes) {

        /** Whether it was accepted into a target that has since lost it, as by a reset. */
        @JsonIgnore
        public boolean isUndone() {
            ReviewJson review = attempt.review();
            return review != null
                    && review.is(ReviewState.ACCEPTED)
                    && Objects.equals(review.target(), attempt.target())
                    && merge != null
                    && (merge.is(MergeState.CLEAN) || merge.is(MergeState.CONFLICT));
        }
    }

    /**
     * What its diff shows, and what an accept gives the target: the difference from {@code from} to {@code commit}.
     *
     * @param includes the work beneath its own that comes along, in words
     * @param partlyLanded whether the target has a part of the work, which the diff leaves out
     */
    public record Change(String from, String commit, AttemptJson.Diff diff, Names includes, boolean partlyLanded) {

        public List<String> remarks(@Nullable String target) {
            return ChangeScopeNotes.of(includes, partlyLanded, target);
        }
    }

    /** The first few of {@code count} names. */
    public record Names(int count, List<String> first) {
        private static final int MOST = 20;

        public static Names of(List<String> all) {
            return new Names(all.size(), all.stream().limit(MOST).toList());
        }

        /** Such as "a, b and 3 more", with each name as {@code format} writes it. */
        public String describe(UnaryOperator<String> format) {
            int more = count - first.size();
            return String.join(", ", first.stream().map(format).toList()) + (more > 0 ? " and " + more + " more" : "");
        }
    }

    /** Something that a reviewer must not miss. It names files, or for {@code secrets}, secrets. */
    public record Flag(String kind, String title, Names names) {
        public static final String SECRETS = "secrets";
    }

    /** What a merge into the target would do now. */
    public record Merge(MergeState state, Names conflicts) {
        public static Merge of(MergeState state) {
            return new Merge(state, Names.of(List.of()));
        }

        public boolean is(MergeState other) {
            return state == other;
        }
    }

    /** An attempt of the task with this title, and the files in which the two conflict. */
    public record Clash(String attempt, String title, Names conflicts) {}

    /** A file, and the attempts that changed it. */
    public record Row(String path, List<Cell> changes) {}

    /**
     * What one attempt did to one file.
     *
     * @param kind added, deleted, modified or renamed
     * @param number the file's place in the attempt's diff, from zero
     * @param same a letter that it shares with the attempts that made the very same change; null if none did
     */
    public record Cell(
            String attempt,
            String kind,
            int added,
            int deleted,
            int number,
            @Nullable String same) {}
}
