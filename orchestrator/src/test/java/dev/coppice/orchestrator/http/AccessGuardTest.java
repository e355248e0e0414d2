package dev.coppice.orchestrator.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessGuardTest {
    private static final String HOST = "Host: localhost:9000";
    private static final WebCredentials CREDENTIALS = new WebCredentials("secret", InstantSource.system());
    private static final String KEY = "Coppice-Key: " + CREDENTIALS.newKey();
    private static final String ORIGIN = "Origin: http://localhost:9000";
    private static Vertx vertx;
    private static int port;

    @BeforeAll
    static void serve() {
        vertx = Vertx.vertx();
        Router router = Router.router(vertx);
        router.route().handler(new AccessGuard(CREDENTIALS, () -> List.of("https://Coppice.example.org/")));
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
        "GET /api/v1/tasks/1/log, Coppice-Key: KEY, 200",
        "GET /, Coppice-Key: secret, 401",
        "GET /, Authorization: Bearer KEY, 401",
        "GET /?token=KEY, Accept: */*, 401",
        "GET /api/v1/server, Coppice-Key: KEY, 401",
        "GET /api/v1/tasks/../server, Coppice-Key: KEY, 401",
        "GET //api/v1/server, Coppice-Key: KEY, 401",
        "GET /%61pi/v1/server, Coppice-Key: KEY, 401",
        "GET /api/v1/tasks, Authorization: Bearer secre, 401",
        "GET /api/v1/tasks?token=secret, Accept: */*, 401",
        "GET /, Cookie: coppice-9000=KEY, 401",
        "GET /?key=KEY, Accept: */*, 401",
        "GET /, Coppice-Key: 9KEY, 401",
        "GET /assets/none.js, Accept: */*, 401",
        "GET /, 'Coppice-Key: ', 401",
        "GET /?token=wrong, Accept: */*, 401",
        "GET /?token=wrong, Coppice-Key: KEY, 303",
        "POST /tasks?token=secret, Origin: http://localhost:9000, 401",
        "GET /assets/base.css, Accept: */*, 200",
        "GET /assets/base.css/../../tasks/1, Accept: */*, 401",
        "POST /tasks, Coppice-Key: KEY, 403"
    })
    void needsTheToken(String request, String header, int status) throws IOException {
        assertThat(send(
                        request.replace("KEY", CREDENTIALS.newKey()),
                        HOST,
                        header.replace("KEY", CREDENTIALS.newKey())))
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
        assertThat(send("POST /tasks", HOST, KEY, "Origin: " + origin)).startsWith("HTTP/1.1 " + status);
    }

    @Test
    void tradesTheTokenForAKeyOnTheSamePage() throws IOException {
        assertThat(send("GET /tasks/12?view=split&token=secret", HOST))
                .containsPattern("(?i)Location: /tasks/12\\?view=split#key=\\d+\\.\\w+\r\n")
                .doesNotContainIgnoringCase("cookie", "secret");
        assertThat(send("GET /\\example.org?token=secret", HOST)).containsIgnoringCase("Location: /example.org#");
    }

    @Test
    void aKeyGetsNoFurtherKey() throws IOException {
        assertThat(send("POST /api/v1/sign-in-codes", HOST, KEY, ORIGIN)).startsWith("HTTP/1.1 401");
        assertThat(send("GET /?code=wrong", HOST, KEY)).doesNotContain("#key");
    }

    @Test
    void aKeyLastsNinetyDaysAndARunKeyOnlyAsLongAsItsServer() {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        WebCredentials first = new WebCredentials("secret", now::get);
        WebCredentials next = new WebCredentials("secret", now::get);
        String key = first.newKey();

        now.set(Instant.EPOCH.plus(Duration.ofDays(89)));
        assertThat(List.of(first.isKey(first.runKey()), next.isKey(key))).containsOnly(true);
        assertThat(List.of(next.isKey(first.runKey()), new WebCredentials("other", now::get).isKey(key)))
                .containsOnly(false);
        now.set(Instant.EPOCH.plus(Duration.ofDays(90)));
        assertThat(next.isKey(key)).isFalse();
    }

    @Test
    void aLinkGetsTheLoaderAndNothingElse() throws IOException {
        String link = "Accept: text/html,*/*";

        assertThat(send("GET /tasks/12", HOST, link, "Sec-Fetch-Dest: document"))
                .startsWith("HTTP/1.1 200")
                .contains("loader.js", "default-src 'none'")
                .doesNotContain("inside", CREDENTIALS.runKey());
        assertThat(send("GET /api/v1/tasks/12/log", HOST, link))
                .startsWith("HTTP/1.1 401")
                .contains("loader.js");
    }

    @Test
    void findsWhoOwnsTheOtherEndOfAConnection() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
                Stream<String> four = Files.lines(Path.of("/proc/net/tcp"));
                Stream<String> six = Files.lines(Path.of("/proc/net/tcp6"))) {
            assertThat(LoopbackUserCheck.owners(Stream.concat(four, six), socket.getLocalPort(), port))
                    .contains(new UnixSystem().getUid());
        }
    }

    @Test
    void aCodeSignsInOnceAndIsNoToken() throws IOException {
        String code = CREDENTIALS.newCode();

        assertThat(send("GET /", HOST, "Authorization: Bearer " + code)).startsWith("HTTP/1.1 401");
        assertThat(send("GET /?code=" + code, HOST)).contains("#key=");
        assertThat(send("GET /?code=" + code, HOST)).startsWith("HTTP/1.1 401");
    }

    @Test
    void aCodeExpires() {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        WebCredentials credentials = new WebCredentials("secret", now::get);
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
