package dev.coppice.webui.view;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A task and its attempts.
 *
 * @param repoName enough of its path to tell it from the others
 * @param extras the rarely used settings that it has
 */
public record TaskView(
        String id,
        String title,
        String prompt,
        String repo,
        String repoName,
        String base,
        @Nullable String baseBranch,
        Duration budget,
        @Nullable String setup,
        @Nullable String check,
        String profile,
        String network,
        List<Setting> extras,
        Instant createdAt,
        List<String> warnings,
        List<AttemptView> attempts,
        @Nullable LoopView loop) {

    /** A setting's name and value, as they read. */
    public record Setting(String name, String value) {}

    /** The attempts that offer a result: all of them, but of a loop only the first. */
    public List<AttemptView> results() {
        return loop == null ? attempts : attempts.subList(0, 1);
    }

    /** The results, and the experiments that are under way. */
    public List<AttemptView> current() {
        return attempts.stream()
                .filter(attempt -> results().contains(attempt) || !attempt.ended())
                .toList();
    }

    public boolean hasChanges() {
        return results().stream().anyMatch(attempt -> attempt.changes() != null);
    }

    /** Whether it has ended with changes, and none has been taken, and not all thrown away. */
    public boolean awaitsDecision() {
        return ended()
                && attempts.stream().noneMatch(AttemptView::landed)
                && results().stream()
                        .anyMatch(attempt -> attempt.changes() != null && !attempt.reviewIs(StateBadge.DISCARDED));
    }

    public String url() {
        return "/tasks/" + id;
    }

    /** Says so if another of its attempts has landed, and is otherwise empty. */
    public String landedBeside(AttemptView attempt) {
        return results().stream()
                .filter(other -> !other.id().equals(attempt.id()))
                .filter(AttemptView::landed)
                .map(other -> other.id()
                        + (other.reviewIs(StateBadge.ACCEPTED) ? " has already landed" : " already has a pull request"))
                .collect(Collectors.joining(" · "));
    }

    public String shortBase() {
        return base.substring(0, Math.min(8, base.length()));
    }

    public boolean sharesHostNetwork() {
        return network.equals("host");
    }

    public boolean ended() {
        return attempts.stream().allMatch(AttemptView::ended);
    }

    public AttemptView attempt(String attemptId) {
        return attempts.stream()
                .filter(attempt -> attempt.id().equals(attemptId))
                .findFirst()
                .orElseThrow();
    }
}
