package dev.coppice.orchestrator.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    private static final String HOST = "Host: localhost:9000";
    private static final Credentials CREDENTIALS = new Credentials("secret", InstantSource.system());
    private static final String COOKIE = "Cookie: coppice-9000=" + CREDENTIALS.cookie();
    private static final String ORIGIN = "Origin: http://localhost:9000";
    private static Vertx vertx;
    private static int port;

    @BeforeAll
    static void serve() {
        vertx = Vertx.vertx();
        Router router = Router.router(vertx);
        router.route().handler(new Access(CREDENTIALS, () -> List.of("https://Coppice.example.org/")));
        router.route().handler(context -> context.end("inside"));
        port = vertx.createHttpServer()
                .requestHandler(router)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    @AfterAll
    static void stop() {
        vertx.close().await();
    }

    @ParameterizedTest
    @CsvSource({
        "GET /api/v1/tasks, Authorization: Bearer secret, 200",
        "POST /api/v1/tasks, Authorization: Bearer secret, 200",
        "GET /api/v1/tasks/1/log, Cookie: coppice-9000=COOKIE, 200",
        "GET /, Cookie: coppice-9000=secret, 401",
        "GET /, Authorization: Bearer COOKIE, 401",
        "GET /?token=COOKIE, Accept: */*, 401",
        "GET /api/v1/server, Cookie: coppice-9000=COOKIE, 401",
        "GET /api/v1/tasks/../server, Cookie: coppice-9000=COOKIE, 401",
        "GET //api/v1/server, Cookie: coppice-9000=COOKIE, 401",
        "GET /%61pi/v1/server, Cookie: coppice-9000=COOKIE, 401",
        "GET /api/v1/tasks, Authorization: Bearer secre, 401",
        "GET /api/v1/tasks?token=secret, Accept: */*, 401",
        "GET /, Cookie: coppice-9001=COOKIE, 401",
        "GET /, Cookie: coppice-9000=, 401",
        "GET /?token=wrong, Accept: */*, 401",
        "GET /?token=wrong, Cookie: coppice-9000=COOKIE, 303",
        "POST /tasks?token=secret, Origin: http://localhost:9000, 401",
        "GET /assets/base.css, Accept: */*, 200",
        "GET /assets/base.css/../../tasks/1, Accept: */*, 401",
        "POST /tasks, Cookie: coppice-9000=COOKIE, 403"
    })
    void needsTheToken(String request, String header, int status) throws IOException {
        assertThat(send(
                        request.replace("COOKIE", CREDENTIALS.cookie()),
                        HOST,
                        header.replace("COOKIE", CREDENTIALS.cookie())))
                .startsWith("HTTP/1.1 " + status);
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:1, 200",
        "[::1]:7420, 200",
        "LOCALHOST, 200",
        "coppice.example.org, 200",
        "coppice.example.org:8443, 403",
        "localhost.example.org, 403",
        "example.org, 403"
    })
    void knowsItsHosts(String host, int status) throws IOException {
        assertThat(send("GET /", "Host: " + host, "Authorization: Bearer secret"))
                .startsWith("HTTP/1.1 " + status);
    }

    @ParameterizedTest
    @CsvSource({
        "http://localhost:9000, 200",
        "https://coppice.example.org, 200",
        "http://coppice.example.org, 403",
        "http://localhost:3000, 403",
        "null, 403"
    })
    void takesWritesOnlyFromItsOwnOrigin(String origin, int status) throws IOException {
        assertThat(send("POST /tasks?key=" + CREDENTIALS.writeKey(), HOST, COOKIE, "Origin: " + origin))
                .startsWith("HTTP/1.1 " + status);
    }

    @Test
    void tradesTheTokenForACookieOnTheSamePage() throws IOException {
        assertThat(send("GET /tasks/12?view=split&token=secret", HOST))
                .containsIgnoringCase("Location: /tasks/12?view=split#key=" + CREDENTIALS.writeKey() + "\r\n")
                .contains("coppice-9000=" + CREDENTIALS.cookie(), "SameSite=Lax")
                .containsIgnoringCase("HttpOnly")
                .doesNotContain("Secure", "secret");
        assertThat(send("GET /?token=secret", "Host: coppice.example.org")).contains("Secure");
        assertThat(send("GET /\\example.org?token=secret", HOST)).containsIgnoringCase("Location: /example.org#");
    }

    @Test
    void theCookieAloneNeitherWritesNorGetsTheMeansTo() throws IOException {
        String key = "?key=" + CREDENTIALS.writeKey();

        assertThat(List.of(
                        send("POST /tasks", HOST, COOKIE, ORIGIN),
                        send("POST /tasks?key=" + CREDENTIALS.cookie(), HOST, COOKIE, ORIGIN),
                        send("POST /tasks" + key, HOST, ORIGIN),
                        send("POST /api/v1/sign-in-codes" + key, HOST, COOKIE, ORIGIN)))
                .allMatch(answer -> answer.startsWith("HTTP/1.1 401"));
        assertThat(send("GET /?code=wrong", HOST, COOKIE)).doesNotContain(CREDENTIALS.writeKey());
    }

    @Test
    void aCodeSignsInOnceAndIsNoToken() throws IOException {
        String code = CREDENTIALS.newCode();

        assertThat(send("GET /", HOST, "Authorization: Bearer " + code)).startsWith("HTTP/1.1 401");
        assertThat(send("GET /?code=" + code, HOST)).contains(CREDENTIALS.cookie(), CREDENTIALS.writeKey());
        assertThat(send("GET /?code=" + code, HOST)).startsWith("HTTP/1.1 401");
    }

    @Test
    void aCodeExpires() {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        Credentials credentials = new Credentials("secret", now::get);
        String early = credentials.newCode();
        String late = credentials.newCode();

        now.set(Instant.ofEpochSecond(59));
        assertThat(credentials.redeem(early)).isTrue();
        now.set(Instant.ofEpochSecond(61));
        assertThat(credentials.redeem(late)).isFalse();
    }

    @Test
    void saysHowToSignIn() throws IOException {
        assertThat(send("GET /tasks/12", HOST)).contains("text/html", "coppice ui", "default-src 'none'");
        assertThat(send("GET /api/v1/tasks", HOST)).contains("{\"error\":", "coppice ui --json");
    }

    private static String send(String request, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            String text = request + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
