package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import com.microsoft.playwright.Download;
import com.microsoft.playwright.Page;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Forwarder;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A browser stays signed in however it comes to a page, and gives no other server the means to read one. */
class SignInTest {
    private static final String TITLE = "Private matter";

    @AutoClose
    static final Installation USER = new Installation();

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    private static String task;

    @BeforeAll
    static void runATask() {
        // One test starts the server again on its port.
        USER.write(USER.data().resolve("config.yaml"), "port: " + Loopback.freePort() + "\n");
        String id = USER.repository().submit("echo '" + TITLE + " é' | tee notes", "title", TITLE);
        USER.awaitEnd(id);
        task = "/tasks/" + id;
    }

    /** Another server on the same host. It keeps the headers of each request, and redirects if there is a query. */
    private static final class Recorder implements AutoCloseable {
        final List<String> received = new CopyOnWriteArrayList<>();
        final HttpServer server;

        Recorder(int port) throws IOException {
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
            server.createContext("/", exchange -> {
                try (exchange) {
                    received.add(exchange.getRequestHeaders().entrySet().stream()
                            .filter(header -> !Set.of("Host", "Connection").contains(header.getKey()))
                            .map(header -> header.getKey() + ": " + String.join("; ", header.getValue()) + "\r\n")
                            .collect(Collectors.joining()));
                    String query = String.valueOf(exchange.getRequestURI().getQuery());
                    exchange.getResponseHeaders().set("Location", query);
                    exchange.getResponseHeaders().set("Content-Type", "text/html");
                    exchange.sendResponseHeaders(query.startsWith("http") ? 302 : 200, 0);
                }
            });
            server.start();
        }

        String url() {
            return "http://127.0.0.1:" + server.getAddress().getPort();
        }

        @Override
        public void close() {
            server.stop(0);
        }
    }

    private static String url() {
        return USER.server().path("url").asText();
    }

    private static String token() {
        return USER.server().path("token").asText();
    }

    private static int port() {
        return URI.create(url()).getPort();
    }

    private static String get(String path, String headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
            String request = "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: close\r\n%s\r\n"
                    .formatted(path, port(), headers);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static void assertOpensNothing(List<String> received) throws IOException {
        assertThat(received).isNotEmpty();
        for (String path : List.of("/", task, "/api/v1" + task + "/log", "/api/v1" + task + "/diff")) {
            assertThat(get(path, "Authorization: Bearer " + token() + "\r\n")).contains(TITLE);
            for (String headers : received) {
                assertThat(get(path, headers)).as(headers).doesNotContain(TITLE);
            }
        }
    }

    @Test
    void anotherServerReceivesNothingThatOpensAPage() throws IOException {
        try (Recorder other = new Recorder(0);
                Tab tab = new Tab(CHROMIUM, USER)) {
            Page page = tab.page();
            page.evaluate("url => { location.href = url }", other.url() + "/");
            page.waitForURL(other.url() + "/");
            assertThat(page.evaluate("document.cookie + localStorage.length")).isEqualTo("0");
            page.navigate(other.url() + task + "?" + url() + task);
            assertThat(page.locator("h1")).containsText(TITLE);
            page.navigate(other.url() + "/?" + url() + task + "%23key=1.forged");
            assertThat(page.locator("h1")).containsText(TITLE);
            tab.ignoreStatus(401);

            Page theirs = page.context().newPage();
            theirs.navigate(other.url() + "/");
            assertThat(theirs.evaluate(
                            "url => fetch(url, {credentials: 'include'}).then(r => r.text(), () => 'refused')",
                            url() + task))
                    .isEqualTo("refused");
            Page opened = theirs.waitForPopup(() -> theirs.evaluate("url => { open(url) }", url() + task));
            assertThat(opened.locator("h1")).containsText(TITLE);
            assertThat(opened.evaluate("window.opener")).isNull();

            assertThat(page.context().cookies()).isEmpty();
            assertThat(other.received).noneMatch(headers -> headers.contains(":" + port()));
            assertOpensNothing(other.received);
        }
    }

    @Test
    void anOpenPageGivesNothingToWhatTakesThePortAndGoesOnAfterARestart() throws IOException {
        Page page = CHROMIUM.newTab(new ArrayList<>());
        page.navigate(url() + "/?token=" + token());
        int port = port();
        USER.write(USER.data().resolve("config.yaml"), "port: " + port + "\n");
        USER.killServer();
        List<String> received;
        try (Recorder other = new Recorder(port)) {
            received = other.received;
            Waiting.eventually().until(() -> received.toString().contains("Coppice-key"));
            // As when news of a change came just before the server died.
            page.evaluate("htmx.trigger('#live', 'refresh')");
            Waiting.eventually().until(() -> received.toString().contains("Hx-request"));
        }

        assertOpensNothing(received);
        USER.repository().submit("true", "title", "After the restart");
        assertThat(page.locator("main")).containsText("After the restart");
        page.reload();
        assertThat(page.locator("main")).containsText(TITLE);
        page.context().close();
    }

    @Test
    void theCookieOfAnEarlierVersionOpensNothing() throws Exception {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(token().getBytes(UTF_8), "HmacSHA256"));
        String cookie = HexFormat.of().formatHex(mac.doFinal("cookie".getBytes(UTF_8)));

        assertOpensNothing(
                List.of("Cookie: coppice-" + port() + "=" + cookie + "\r\n", "Coppice-Key: " + cookie + "\r\n"));
    }

    @Test
    void reloadsHistoryNewTabsAndFilesOpenSignedIn() {
        try (Tab tab = new Tab(CHROMIUM, USER)) {
            Page page = tab.page();
            tab.open("/tasks/new");
            page.getByLabel("Prompt").fill("A draft");
            tab.open(task + "#log");
            page.waitForResponse(
                    url() + task,
                    () -> page.context()
                            .newCDPSession(page)
                            .send(
                                    "Page.reload",
                                    JsonParser.parseString("{ignoreCache: true}")
                                            .getAsJsonObject()));
            assertThat(page.locator("#log")).containsText(TITLE + " é");
            assertThat(page).hasURL(url() + task + "#log");
            page.goBack();
            assertThat(page.getByLabel("Prompt")).hasValue("A draft");
            page.goForward();
            page.getByText("View diff").click();

            Download patch = page.waitForDownload(page.getByText("Download patch")::click);
            assertThat(patch.suggestedFilename()).endsWith(".patch");
            assertThat(patch.path()).usingCharset(UTF_8).content().contains("+" + TITLE + " é");
            for (String file : List.of("/log", "/diff")) {
                Page other = page.context().newPage();
                other.navigate(url() + "/api/v1" + task + file);
                assertThat(other.locator("pre")).containsText(TITLE + " é");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void pagesWorkThroughATunnelOnAnotherPortAndThroughATlsProxy(String scheme) throws Exception {
        ServerSocketFactory sockets = scheme.equals("http") ? ServerSocketFactory.getDefault() : selfSigned();
        try (Forwarder forwarder = new Forwarder(sockets, port());
                Tab tab = new Tab(CHROMIUM, USER)) {
            String origin = scheme + "://localhost:" + forwarder.port();
            USER.configure(scheme.equals("http") ? "" : "origins: ['" + origin + "']");
            Page page = tab.page();
            page.navigate(origin + "/?token=" + token());
            USER.repository().submit("true", "title", "Through " + scheme);
            assertThat(page.locator("main")).containsText("Through " + scheme);

            page.navigate(origin + "/tasks/new");
            tab.fillForm("echo sent from afar");
            tab.button("Add task").click();
            assertThat(page.locator("#log")).containsText("sent from afar");
            assertThat(page.url()).startsWith(origin + "/tasks/");
        }
    }

    private static ServerSocketFactory selfSigned() throws Exception {
        Path file = USER.home().resolve("proxy.p12");
        String make =
                "$JAVA_HOME/bin/keytool -genkeypair -keyalg EC -dname CN=localhost -storepass made-up -keystore $0";
        USER.exec("sh", "-c", make, file.toString()).ok();
        char[] password = "made-up".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(file.toFile(), password), password);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        return tls.getServerSocketFactory();
    }

    @Test
    @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = "only root can be two users")
    void anotherUserOfTheMachineCannotUseACode() throws IOException {
        String path = "/?code="
                + Json.parse(USER.api("POST", "/sign-in-codes", ""))
                        .path("code")
                        .asText();
        String ask =
                "exec 3<>/dev/tcp/127.0.0.1/$0; printf 'GET %s HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' $1 >&3; cat <&3";

        try (Installation other = new Installation(Account.ORDINARY)) {
            assertThat(other.exec("bash", "-c", ask, String.valueOf(port()), path)
                            .ok()
                            .out())
                    .contains(" 401 ", "used up");
        }
        assertThat(get(path, "")).contains("#key=");
    }
}
