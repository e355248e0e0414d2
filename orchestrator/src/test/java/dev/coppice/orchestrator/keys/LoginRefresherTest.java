package dev.coppice.orchestrator.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginRefresherTest {
    private static final long EXPIRED = 1;
    private static final long VALID = Instant.now().plus(Duration.ofDays(1)).toEpochMilli();

    @TempDir
    Path home;

    private final Vertx vertx = Vertx.vertx();
    private final AtomicInteger refreshes = new AtomicInteger();
    private volatile int status = 200;
    private volatile String answer = "{\"access_token\": \"a#\", \"refresh_token\": \"r#\", \"expires_in\": 200}";
    private volatile Runnable meanwhile = () -> {};
    private LoginFileFormat login;
    private LoginRefreshers logins;
    private Path file;

    @BeforeEach
    void serve() {
        HttpServer server = vertx.createHttpServer()
                .requestHandler(request -> {
                    meanwhile.run();
                    request.response().setStatusCode(status).end(answer.replace("#", "" + refreshes.incrementAndGet()));
                })
                .listen(0, "127.0.0.1")
                .await();
        URI url = URI.create("http://127.0.0.1:" + server.actualPort() + "/token");
        login = new LoginFileFormat(
                "~/login.json",
                "cli login",
                "/access",
                "/refresh",
                null,
                "/expiry",
                null,
                Map.of(),
                url,
                "client",
                List.of("first.lock", "second.lock"),
                Map.of(),
                null);
        logins = new LoginRefreshers(home);
        file = home.resolve("login.json");
    }

    @AfterEach
    void close() {
        vertx.close().await();
    }

    private static String text(String name, long expiry) {
        return "{\"access\": \"a" + name + "\", \"refresh\": \"r" + name + "\", \"expiry\": " + expiry + "}";
    }

    private String token(String refused) {
        return logins.of(login).fresh(login, refused, Map.of()).orElseThrow().accessToken();
    }

    @Test
    void aValidLoginIsLeftAlone() throws IOException {
        Files.writeString(file, text("0", VALID));

        assertThat(token(null)).isEqualTo("a0");
        assertThat(token("an older token")).isEqualTo("a0");
        assertThat(refreshes).hasValue(0);
    }

    @Test
    void manyCallersShareOneRefreshThroughALink() throws IOException {
        Path real = Files.writeString(home.resolve("real.json"), text("0", EXPIRED));
        Files.createSymbolicLink(file, real);

        List<CompletableFuture<String>> callers = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> token(null), task -> new Thread(task).start()))
                .limit(16)
                .toList();

        assertThat(callers).extracting(CompletableFuture::join).containsOnly("a1");
        assertThat(file).isSymbolicLink();
        assertThat(real).content().contains("\"r1\"");
        assertThat(home.toFile().list()).containsExactlyInAnyOrder("login.json", "real.json");
    }

    @Test
    void waitsForTheUsersCliAndTakesItsTokens() throws IOException {
        Files.writeString(file, text("0", EXPIRED));
        Path lock = Files.createDirectory(home.resolve("second.lock"));

        CompletableFuture<String> token = CompletableFuture.supplyAsync(() -> token(null));
        await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(home.resolve("first.lock")));
        Files.writeString(file, text("-cli", VALID));
        Files.delete(lock);

        assertThat(token.join()).isEqualTo("a-cli");
        assertThat(refreshes).hasValue(0);
    }

    @Test
    void takesOverAnAbandonedLock() throws IOException {
        Files.writeString(file, text("0", EXPIRED));
        Files.setLastModifiedTime(Files.createDirectory(home.resolve("first.lock")), FileTime.fromMillis(0));

        assertThat(token(null)).isEqualTo("a1");
    }

    @Test
    void doesNotUndoALogOutDuringTheRefresh() throws IOException {
        Files.writeString(file, text("0", EXPIRED));
        meanwhile = () -> file.toFile().delete();

        assertThat(logins.of(login).fresh(login, null, Map.of())).isEmpty();
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aProviderThatRefusesEveryTokenCausesOneRefresh() throws IOException {
        Files.writeString(file, text("0", VALID));

        assertThat(token("a0")).isEqualTo("a1");
        assertThat(token("a1")).isEqualTo("a1");
    }

    @ParameterizedTest
    @CsvSource({"400, {}", "503, busy", "200, <html>", "200, {}"})
    void aFailureLeavesTheFileAndSaysToLogIn(int failure, String body) throws IOException {
        Files.writeString(file, text("0", EXPIRED));
        status = failure;
        answer = body;

        assertThat(token(null)).isEqualTo("a0");

        LoginRefresher refresher = logins.of(login);
        assertThat(refresher.problem(login, refresher.read(login).orElseThrow()).orElseThrow())
                .contains("HTTP " + failure, "log in again with `cli login`");
        assertThat(file).hasContent(text("0", EXPIRED));
        assertThat(home.toFile().list()).containsExactly("login.json");
    }
}
