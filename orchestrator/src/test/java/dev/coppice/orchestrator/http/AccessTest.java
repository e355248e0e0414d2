package dev.coppice.orchestrator.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    private static final String HOST = "Host: localhost:9000";
    private static final String COOKIE = "Cookie: coppice-9000=secret";
    private static Vertx vertx;
    private static int port;

    @BeforeAll
    static void serve() {
        vertx = Vertx.vertx();
        Router router = Router.router(vertx);
        router.route().handler(new Access("secret", () -> List.of("https://Coppice.example.org/")));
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
        "GET /api/v1/tasks, Cookie: coppice-9000=secret, 200",
        "GET /api/v1/tasks, Authorization: Bearer secre, 401",
        "GET /api/v1/tasks?token=secret, Accept: */*, 401",
        "GET /, Cookie: coppice-9001=secret, 401",
        "GET /, Cookie: coppice-9000=, 401",
        "GET /?token=wrong, Accept: */*, 401",
        "GET /?token=wrong, Cookie: coppice-9000=secret, 303",
        "POST /tasks?token=secret, Origin: http://localhost:9000, 401",
        "GET /assets/base.css, Accept: */*, 200",
        "GET /assets/base.css/../../tasks/1, Accept: */*, 401",
        "POST /tasks, Cookie: coppice-9000=secret, 403"
    })
    void needsTheToken(String request, String header, int status) throws IOException {
        assertThat(send(request, HOST, header)).startsWith("HTTP/1.1 " + status);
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
        assertThat(send("POST /tasks", HOST, COOKIE, "Origin: " + origin)).startsWith("HTTP/1.1 " + status);
    }

    @Test
    void tradesTheTokenForACookieOnTheSamePage() throws IOException {
        assertThat(send("GET /tasks/12?view=split&token=secret", HOST))
                .containsIgnoringCase("Location: /tasks/12?view=split\r\n")
                .contains("coppice-9000=secret", "SameSite=Lax")
                .containsIgnoringCase("HttpOnly")
                .doesNotContain("Secure");
        assertThat(send("GET /?token=secret", "Host: coppice.example.org")).contains("Secure");
        assertThat(send("GET /\\example.org?token=secret", HOST)).containsIgnoringCase("Location: /example.org\r\n");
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
