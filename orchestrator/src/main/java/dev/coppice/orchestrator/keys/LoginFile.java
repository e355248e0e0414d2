package dev.coppice.orchestrator.keys;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a login file held when it was read. */
final class LoginFile {
    private final LoginFileFormat login;
    private final ObjectNode json;

    private LoginFile(LoginFileFormat login, ObjectNode json) {
        this.login = login;
        this.json = json;
    }

    /** Empty unless it holds an access token. A CLI that writes in place leaves it broken for a moment. */
    static Optional<LoginFile> read(Path path, LoginFileFormat login) {
        try {
            return Files.isRegularFile(path) && Json.MAPPER.readTree(path.toFile()) instanceof ObjectNode json
                    ? Optional.of(new LoginFile(login, json))
                            .filter(file -> !file.accessToken().isEmpty())
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    String accessToken() {
        return text(login.accessToken());
    }

    /** Empty if there is none. */
    String refreshToken() {
        return text(login.refreshToken());
    }

    Map<String, String> headers() {
        return texts(login.headers());
    }

    /** What the agent would learn from the file, such as the user's plan. */
    Map<String, String> variables() {
        return texts(login.env());
    }

    private Map<String, String> texts(Map<String, String> pointers) {
        Map<String, String> texts = new HashMap<>();
        pointers.forEach((name, pointer) -> texts.put(name, text(pointer)));
        texts.values().removeIf(String::isEmpty);
        return texts;
    }

    /** False when the file does not say. */
    boolean expiresBefore(Instant time) {
        long millis =
                login.expiresAt() != null ? json.at(login.expiresAt()).asLong() : expiryClaim(accessToken()) * 1000;
        return millis > 0 && millis < time.toEpochMilli();
    }

    /** The file's new text, with the tokens of an OAuth answer in it and all else as it was. */
    String renewed(JsonNode answer, Instant now) {
        ObjectNode copy = json.deepCopy();
        put(copy, login.accessToken(), answer.path("access_token"));
        put(copy, login.refreshToken(), answer.path("refresh_token"));
        put(copy, login.idToken(), answer.path("id_token"));
        put(copy, login.refreshedAt(), TextNode.valueOf(now.toString()));
        put(copy, login.expiresAt(), LongNode.valueOf(now.toEpochMilli() + 1000 * lifetimeSeconds(answer)));
        return copy.toPrettyString() + "\n";
    }

    static long lifetimeSeconds(JsonNode answer) {
        return answer.path("expires_in").asLong(3600);
    }

    private static void put(ObjectNode root, @Nullable String pointer, JsonNode value) {
        if (pointer != null && !value.asText("").isEmpty()) {
            JsonPointer at = JsonPointer.compile(pointer);
            root.withObject(at.head()).set(at.last().getMatchingProperty(), value);
        }
    }

    private String text(@Nullable String pointer) {
        return pointer == null ? "" : json.at(pointer).asText("");
    }

    private static long expiryClaim(String token) {
        String[] parts = token.split("\\.", -1);
        try {
            return parts.length == 3
                    ? Json.MAPPER
                            .readTree(Base64.getUrlDecoder().decode(parts[1]))
                            .path("exp")
                            .asLong()
                    : 0;
        } catch (IOException | IllegalArgumentException notJwt) {
            return 0;
        }
    }
}
