package dev.coppice.webui.view;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task and its attempts. */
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
        Instant createdAt,
        List<String> warnings,
        List<AttemptView> attempts) {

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
