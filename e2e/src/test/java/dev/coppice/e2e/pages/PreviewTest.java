package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Frame;
import com.microsoft.playwright.FrameLocator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.FileServer;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.PackageManagers;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rival results under a real Vite, in a real browser. */
class PreviewTest {
    /** Names those that work. */
    private static final String WAYS_OUT = """
            async url => {
              const ways = {
                image: () => new Promise((onload, onerror) => Object.assign(new Image(), {onload, onerror, src: url})),
                popup: () => open(url).closed,
                tab: () => top.location.href = url,
                outerPage: () => parent.document.title,
                serviceWorker: () => navigator.serviceWorker.register("/worker.js"),
              };
              const working = [];
              for (const [name, way] of Object.entries(ways)) {
                try { await way(); working.push(name); } catch {}
              }
              return working.join();
            }""";

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    @AutoClose
    final Installation user = new Installation();

    final Repository repository = user.repository();

    private static Page follow(Tab tab, String attempt) {
        return tab.page()
                .context()
                .waitForPage(
                        () -> tab.page().getByLabel("Preview of " + attempt).click());
    }

    private static FrameLocator app(Page preview) {
        return preview.frameLocator("iframe");
    }

    private static Frame frame(Page preview) {
        return preview.querySelector("iframe").contentFrame();
    }

    private long servers() {
        return user.sandboxLeftovers().stream()
                .filter(line -> line.matches("node .*vite.*"))
                .count();
    }

    @Test
    void twoRivalsAnswerAtOnceFromOriginsOfTheirOwnAndEndWithTheServer() {
        PackageManagers.installVite(user);
        String id = user.add("""
       echo '<h1></h1><script type="module" src="main.js"></script>' >index.html
       echo "document.querySelector('h1').textContent = 'Made in $HOSTNAME'" >main.js
       """, "-n", "2");
        user.awaitEnd(id);
        repository.write(".coppice.yaml", "preview: {run: vite, port: 5173}\n");
        String coppice = user.server().path("url").asText();

        try (Tab tab = new Tab(CHROMIUM, user)) {
            tab.open("/tasks/" + id + "/compare");
            Page first = follow(tab, "1.1");
            List<String> said = new CopyOnWriteArrayList<>();
            first.onConsoleMessage(message -> said.add(message.text()));
            Page second = follow(tab, "1.2");

            assertThat(app(first).locator("h1")).hasText("Made in coppice-1-1");
            assertThat(app(second).locator("h1")).hasText("Made in coppice-1-2");
            first.reload();
            assertThat(app(first).locator("h1")).hasText("Made in coppice-1-1");
            // Vite says so once its WebSocket is open.
            first.waitForCondition(() -> said.contains("[vite] connected."));
            assertThat(servers()).isEqualTo(2);

            frame(first).evaluate("document.cookie = 'who=first'");
            assertThat(frame(second).evaluate("[document.cookie, localStorage.length, opener].join()"))
                    .isEqualTo(",0,");
            assertThat(frame(first)
                            .evaluate(
                                    "url => fetch(url + '/api/v1/tasks/1').then(() => 'read', () => 'refused')",
                                    coppice))
                    .isEqualTo("refused");
        }

        user.killServer();
        Waiting.eventually()
                .untilAsserted(() -> assertThat(user.sandboxLeftovers()).isEmpty());
        user.coppice("list").ok();
        assertThat(user.data().resolve("attempts/1.1-preview")).doesNotExist();
    }

    @Test
    void itsPagesReachOnlyWhatItsSandboxMay(@TempDir Path nothing) {
        try (FileServer allowed = new FileServer(nothing);
                FileServer other = new FileServer(nothing);
                Tab tab = new Tab(CHROMIUM, user)) {
            PackageManagers.installVite(user);
            String id = user.add("echo '<h1>Mine</h1>' >index.html; touch worker.js", "--allow", allowed.address());
            user.awaitEnd(id);
            repository.write(".coppice.yaml", "preview: {run: vite, port: 5173}\n");
            tab.open("/tasks/" + id + "/compare");
            Page preview = follow(tab, "1.1");
            assertThat(app(preview).locator("h1")).hasText("Mine");

            String send = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')";
            assertThat(frame(preview).evaluate(send, allowed.origin() + "/secret"))
                    .isEqualTo("sent");
            assertThat(frame(preview).evaluate(send, other.origin() + "/secret"))
                    .isEqualTo("refused");
            assertThat(frame(preview).evaluate(WAYS_OUT, other.origin() + "/secret"))
                    .isEqualTo("");

            // The outer page is reached by any address of the result's, and keeps its path.
            String inner = frame(preview).url();
            preview.navigate(inner + "?a=1&b=2");
            assertThat(app(preview).locator("h1")).hasText("Mine");
            assertThat(frame(preview).url()).isEqualTo(inner + "?a=1&b=2");

            Frame frame = frame(preview);
            frame.evaluate("url => { setTimeout(() => location.href = url) }", other.origin() + "/secret");
            preview.waitForCondition(() -> !frame.url().startsWith(inner));
            assertThat(allowed.requested()).containsExactly("/secret");
            assertThat(other.requested()).isEmpty();
        }
    }

    @Test
    void aFormThatSetsACookieAndRedirectsWorks() {
        PackageManagers.installVite(user);
        String id = user.add("""
                cat >server.cjs <<'END'
                require('http').createServer((request, response) => {
                  if (request.method === 'POST') {
                    response.writeHead(303, {Location: '/me', 'Set-Cookie': 'who=me; SameSite=Strict'}).end();
                  } else {
                    response.writeHead(200, {'Content-Type': 'text/html'})
                      .end(`<h1>${request.url} ${request.headers.cookie}</h1><form method=post><button>Log in</button></form>`);
                  }
                }).listen(3000, '127.0.0.1');
                END
                """);
        user.awaitEnd(id);
        repository.write(".coppice.yaml", "preview: {run: node server.cjs, port: 3000}\n");
        try (Tab tab = new Tab(CHROMIUM, user)) {
            tab.open("/tasks/" + id + "/compare");
            Page preview = follow(tab, "1.1");
            assertThat(app(preview).locator("h1")).hasText("/ undefined");

            frame(preview).evaluate("() => { setTimeout(() => document.forms[0].submit()) }");

            assertThat(app(preview).locator("h1")).hasText("/me who=me");
        }
    }

    @Test
    void aFailureShowsItsOutputAndAnIdlePreviewStops() {
        String id = user.run("echo '<b>broken</b>' >note").path("id").asText();
        try (Tab tab = new Tab(CHROMIUM, user)) {
            tab.open("/tasks/" + id + "/compare");
            assertThat(tab.page().getByLabel("Preview of " + id)).hasCount(0);
            repository.write(".coppice.yaml", "preview: {run: cat note; exit 4, port: 3000}\n");
            tab.page().reload();

            Page page = follow(tab, id);

            assertThat(page.getByRole(AriaRole.STATUS).last()).containsText("exited with code 4");
            assertThat(page.locator("#preview-output")).hasText("<b>broken</b>");
            Chromium.audit(page, "preview");

            repository.write(".coppice.yaml", "preview: {run: sleep 1234, port: 3000, idle: 10s}\n");
            // Asked until it runs, since a slow start counts as idle, and not by a page that goes on asking.
            Waiting.eventually().until(() -> {
                String answer = (String) page.evaluate("fetch(location.href).then(answer => answer.text())");
                assertThat(answer).contains("Starting it");
                return user.sandboxLeftovers().contains("sleep 1234");
            });
            Waiting.eventually()
                    .untilAsserted(() -> assertThat(user.sandboxLeftovers()).isEmpty());
        }
    }
}
