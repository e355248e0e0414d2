package dev.coppice.orchestrator.config.settings;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.RecordFields;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON file in which an agent's own CLI keeps its login, and how to renew it. Fields are named by JSON pointers.
 *
 * @param expiresAt holds epoch milliseconds; without it, the access token's own {@code exp} claim counts
 * @param locks folders that the CLI creates while it refreshes, in its order
 */
public record LoginFileFormat(
        @JsonPropertyDescription("The JSON file in which the agent keeps its login.")
        String file,

        @JsonPropertyDescription("What you run to log in.") @Nullable
        String command,

        @JsonPropertyDescription("A JSON pointer to the access token.")
        String accessToken,

        @JsonPropertyDescription("A JSON pointer to the refresh token.") @Nullable
        String refreshToken,

        @JsonPropertyDescription("A JSON pointer to the id token.") @Nullable
        String idToken,

        @JsonPropertyDescription("A JSON pointer to the expiry, in epoch milliseconds.") @Nullable
        String expiresAt,

        @JsonPropertyDescription("A JSON pointer to the ISO time of the last refresh.") @Nullable
        String refreshedAt,

        @JsonPropertyDescription("Headers, each with a JSON pointer to its value.")
        Map<String, String> headers,

        @JsonPropertyDescription("Where the login is refreshed.") @Nullable
        URI tokenUrl,

        @JsonPropertyDescription("The OAuth client.") @Nullable
        String clientId,

        @JsonPropertyDescription("Folders that the agent creates while it refreshes.")
        List<String> locks,

        @JsonPropertyDescription("Variables for the agent, each with a JSON pointer to its value.")
        Map<String, String> env,

        @JsonPropertyDescription("What the user must know before allowing its use. With this, they are asked.")
        @Nullable
        String terms) {

    public LoginFileFormat {
        if (file == null || accessToken == null) {
            throw new IllegalArgumentException("a login needs a file and an accessToken; add them");
        }
        if (!Stream.concat(
                        Stream.of(accessToken, refreshToken, idToken, expiresAt, refreshedAt),
                        Stream.concat(headers.values().stream(), env.values().stream()))
                .filter(Objects::nonNull)
                .allMatch(pointer -> pointer.startsWith("/"))) {
            throw new IllegalArgumentException("a login's field is not a JSON pointer; write it like /tokens/access");
        }
        Account.checkHeaderNames(headers);
        if (refreshToken != null) {
            Account.checkUrl(tokenUrl, "tokenUrl");
            if (clientId == null) {
                throw new InvalidValue("refreshToken", " needs a clientId; add one");
            }
        }
    }

    /** With the templates in its paths filled in. */
    public LoginFileFormat located(UnaryOperator<String> fill) {
        return RecordFields.with(
                LoginFileFormat.class,
                this,
                Map.of(
                        "file",
                        fill.apply(file),
                        "locks",
                        locks.stream().map(fill).toList()));
    }

    /** Completes the advice "log in ...". */
    public String loginAdvice() {
        return command == null ? "with the agent itself" : "with `" + command + "`";
    }
}
