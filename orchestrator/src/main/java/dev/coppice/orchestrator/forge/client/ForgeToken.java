package dev.coppice.orchestrator.forge.client;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.settings.ForgeSettings;
import dev.coppice.worker.process.HostCommand;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A forge's token. A file or command is read once, and again after the forge has refused what it gave. Blocks. */
final class ForgeToken {
    private static final Duration TOOL_LIMIT = Duration.ofSeconds(30);

    private final String origin;
    private final Supplier<Optional<String>> reader;
    private final boolean kept;
    private volatile @Nullable String value;

    private ForgeToken(String origin, Supplier<Optional<String>> reader, boolean kept) {
        this.origin = origin;
        this.reader = reader;
        this.kept = kept;
    }

    static ForgeToken from(SecretSource source, Supplier<Map<String, String>> environment) {
        return new ForgeToken(source.describe(), () -> source.read(environment.get()), source.env() == null);
    }

    /** That of {@code gh} or {@code glab}. Gitea has no such tool. */
    static ForgeToken ofTool(ForgeSettings.Kind kind, String host, Supplier<Map<String, String>> environment) {
        return switch (kind) {
            case GITHUB ->
                new ForgeToken(
                        "gh", () -> ask(List.of("gh", "auth", "token", "--hostname", host), environment.get()), true);
            case GITLAB ->
                new ForgeToken(
                        "glab",
                        () -> ask(List.of("glab", "config", "get", "token", "--host", host), environment.get()),
                        true);
            case GITEA -> new ForgeToken("config.yaml", Optional::empty, false);
        };
    }

    private static Optional<String> ask(List<String> command, Map<String, String> given) {
        Map<String, String> environment = RemoteGit.environment(given);
        String host = command.get(command.size() - 1);
        // The tools would give these for any host at all.
        if (!host.equals(environment.get("GH_HOST"))) {
            environment.keySet().removeAll(List.of("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"));
        }
        if (!environment
                .getOrDefault("GITLAB_HOST", "gitlab.com")
                .matches("(https?://)?" + Pattern.quote(host) + "/?")) {
            environment.keySet().removeAll(List.of("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"));
        }
        try {
            HostCommand.Result<String> result = HostCommand.run(command, environment, TOOL_LIMIT);
            return Optional.of(result.output().strip())
                    .filter(token -> result.succeeded() && token.matches("[\\w.-]+"));
        } catch (IOException notInstalled) {
            return Optional.empty();
        }
    }

    synchronized Optional<String> find() {
        if (value == null || !kept) {
            value = reader.get().orElse(null);
        }
        return Optional.ofNullable(value);
    }

    String require() throws ForgeFailure {
        String token = find().orElseThrow(() -> new ForgeFailure(origin
                + " gives no token for the forge; log in with gh or glab, or set `token` under `forges`."
                + " After exporting a variable, run `coppice doctor`"));
        if (!token.matches("\\p{Graph}+")) {
            throw new ForgeFailure(origin + " gives more than one word; make it give the forge's token alone");
        }
        return token;
    }

    /** Reads nothing. */
    Optional<String> known() {
        return Optional.ofNullable(value);
    }

    synchronized void forget() {
        value = null;
    }

    String origin() {
        return origin;
    }
}
