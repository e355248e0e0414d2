package dev.coppice.webui.view;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task and its attempts.
 *
 * @param extras the rarely used settings that it has
 */
public record TaskView(
        String id,
        String title,
        String prompt,
        String repo,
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
        List<AttemptView> attempts) {

    /** A setting's name and value, as they read. */
    public record Setting(String name, String value) {}

    public boolean hasChanges() {
        return attempts.stream().anyMatch(attempt -> attempt.changes() != null);
    }

    /** Whether it has ended with changes, and none has been taken, and not all thrown away. */
    public boolean awaitsDecision() {
        return ended()
                && attempts.stream()
                        .noneMatch(attempt -> attempt.reviewIs("accepted") || attempt.reviewIs("pull_request"))
                && attempts.stream().anyMatch(attempt -> attempt.changes() != null && !attempt.reviewIs("discarded"));
    }

    public String url() {
        return "/tasks/" + id;
    }

    public String repoName() {
        return repo.substring(repo.lastIndexOf('/') + 1);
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
}
