package dev.coppice.orchestrator.forge.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.config.secret.SecretSource;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForgeHttpTest {
    private static final Instant NOON = Instant.parse("2026-01-05T12:00:00Z");

    @AutoClose
    static final Vertx VERTX = Vertx.vertx();

    @AutoClose
    private final ScriptedServer forge = new ScriptedServer();

    @AutoClose
    private final ScriptedServer other = new ScriptedServer();

    private final Path tokenFile;
    private final ForgeHttp http;
    private Instant now = NOON;

    ForgeHttpTest(@TempDir Path folder) throws IOException {
        tokenFile = Files.writeString(folder.resolve("token"), "first-token");
        http = new ForgeHttp(
                new ForgeTransport(VERTX.createHttpClient(), Map::of),
                URI.create(forge.origin() + "/api"),
                ForgeToken.from(new SecretSource(null, tokenFile.toString(), null), Map::of),
                new ForgeRateLimiter(Duration.ZERO, () -> now));
    }

    @Test
    void followsPagesAndReusesThoseThatHaveNotChanged() throws IOException {
        forge.reply(
                200,
                "[1]",
                Map.of("ETag", "a", "Link", "</api/x?page=9>; rel=\"last\", </api/x?page=2>; rel=\"next\""));
        forge.reply(200, "[2]", Map.of("ETag", "b"));
        forge.reply(304, "", Map.of());
        forge.reply(200, "[2,3]", Map.of());

        assertThat(http.linkedPages("/x", "")).hasToString("[1, 2]");
        assertThat(http.linkedPages("/x", "")).hasToString("[1, 2, 3]");
        assertThat(forge.requests)
                .endsWith("/api/x?per_page=100 Bearer first-token a", "/api/x?page=2 Bearer first-token b");
    }

    @Test
    void aFullLastPageIsAskedForAfreshSinceItMayHaveGainedANextOne() throws IOException {
        forge.reply(200, Collections.nCopies(ForgeHttp.PAGE_SIZE, 1).toString(), Map.of("ETag", "a"));
        forge.reply(200, "[]", Map.of());

        http.linkedPages("/x", "");
        http.linkedPages("/x", "");

        assertThat(forge.requests).hasSize(2).allMatch(request -> request.endsWith(" null"));
    }

    @ParameterizedTest
    @CsvSource({
        "429, Retry-After, 120, '', 120",
        "403, Retry-After, 30, '', 30",
        "403, X-RateLimit-Reset, 1767615000, X-RateLimit-Remaining, 600",
        "429, RateLimit-Reset, 1767614405, RateLimit-Remaining, 5",
        "429, Retry-After, soon, '', 60"
    })
    void sendsNothingUntilARateLimitEnds(int status, String header, String value, String remaining, int seconds)
            throws IOException {
        forge.reply(status, "{}", remaining.isEmpty() ? Map.of(header, value) : Map.of(header, value, remaining, "0"));
        forge.reply(200, "1", Map.of());

        assertThatThrownBy(() -> http.get("/x")).hasMessageContaining("rate limit");
        now = NOON.plusSeconds(seconds - 1L);
        assertThatThrownBy(() -> http.get("/x")).hasMessageContaining("rate limit");
        assertThat(forge.requests).hasSize(1);
        now = NOON.plusSeconds(seconds);
        assertThat(http.get("/x").asInt()).isEqualTo(1);
    }

    @Test
    void readsTheTokenAgainOnceItIsRefused() throws IOException {
        forge.reply(200, "1", Map.of());
        forge.reply(401, "{}", Map.of());
        forge.reply(200, "2", Map.of());
        http.get("/x");
        Files.writeString(tokenFile, "second-token");

        assertThat(http.get("/x").asInt()).isEqualTo(2);
        assertThat(forge.requests).endsWith("/api/x Bearer first-token null", "/api/x Bearer second-token null");
    }

    @Test
    void followsARenameButSendsNothingToAnotherOrigin() throws IOException {
        forge.reply(301, "", Map.of("Location", "/api/renamed"));
        forge.reply(200, "1", Map.of());
        forge.reply(301, "", Map.of("Location", other.origin() + "/api/x"));
        forge.reply(200, "[]", Map.of("Link", "<" + other.origin() + "/api/x>; rel=\"next\""));

        assertThat(http.get("/x").asInt()).isEqualTo(1);
        assertThatThrownBy(() -> http.get("/x")).hasMessageContaining("its token is not sent");
        assertThatThrownBy(() -> http.linkedPages("/x", "")).hasMessageContaining("its token is not sent");
        assertThat(other.requests).isEmpty();
    }

    @Test
    void fetchesTheEndOfALogFromAnotherOriginWithoutTheToken() throws IOException {
        forge.reply(302, "", Map.of("Location", other.origin() + "/log"));
        other.reply(200, "x".repeat(100_000) + "the end", Map.of());

        assertThat(http.tail("/logs")).endsWith("the end").hasSize(8000);
        assertThat(other.requests).containsExactly("/log null null");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "http://",
                "http://[bad",
                "not a url",
                "mailto:x",
                "ftp://127.0.0.1/x",
                "http://127.0.0.1:99999/"
            })
    void saysThatALocationIsMalformed(String location) {
        forge.reply(302, "", Map.of("Location", location));

        assertThatThrownBy(() -> http.get("/x"))
                .isInstanceOf(ForgeFailure.class)
                .hasMessageContaining("not an HTTP URL");
    }

    @Test
    void anErrorDoesNotRepeatTheToken() {
        forge.reply(422, "{\"message\": \"no good: first-token\"}", Map.of());

        assertThatThrownBy(() -> http.get("/x")).hasMessageContaining("no good").hasMessageNotContaining("first-token");
    }
}
