package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.coppice.orchestrator.config.rule.Positive;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.value.InvalidValue;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A repository whose issues and pull requests are followed. The remote and {@code gh} or {@code glab} tell what is left out. */
public record ForgeSettings(
        @JsonPropertyDescription("The checkout: a path that begins with / or ~/.") @Required @Nullable
        String repo,

        @JsonPropertyDescription("The kind of forge (default: from its host).") @Nullable
        Kind kind,

        @JsonPropertyDescription("The forge's address, without the project (default: from the remote).") @Nullable
        URI url,

        @JsonPropertyDescription("The token (default: that of gh or glab).") @Nullable
        SecretSource token,

        @JsonPropertyDescription("The label that hands an issue over (default: coppice).") @Nullable
        String label,

        @JsonPropertyDescription("The time between polls (default: 1m).") @Positive @Nullable
        Duration poll,

        @JsonPropertyDescription("The remote that has the issues (default: upstream, or else origin).") @Nullable
        String remote,

        @JsonPropertyDescription("The task template for labelled issues, which can choose agents and limits.") @Nullable
        String template,

        @JsonPropertyDescription("How many failed CI runs, and how many conflicts, go back to the agent (default: 3).")
        @Range(min = 0, max = 20)
        @Nullable
        Integer repairs) {

    /** The APIs that Coppice speaks. */
    public enum Kind {
        GITHUB,
        GITLAB,
        GITEA;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public ForgeSettings {
        if (repo == null || !repo.matches("~?/[^\\x00]*")) {
            throw new InvalidValue("repo", " is missing or a relative path; write it like {repo: ~/code/shop}");
        }
        if (url != null) {
            Account.checkUrl(url, "url");
        }
        if (label != null && (label.isBlank() || label.contains(","))) {
            throw new InvalidValue("label", " is empty or has a comma; name one label");
        }
    }

    /** For a repository that config.yaml does not list. */
    public static ForgeSettings of(Path repo) {
        return new ForgeSettings(repo.toString(), null, null, null, null, null, null, null, null);
    }

    public Path folder(Path home) {
        return HomeSettings.resolve(home, requireNonNull(repo));
    }

    public String labelName() {
        return requireNonNullElse(label, "coppice");
    }

    public Duration pause() {
        return requireNonNullElse(poll, Duration.ofMinutes(1));
    }

    public int mostRepairs() {
        return requireNonNullElse(repairs, 3);
    }
}
