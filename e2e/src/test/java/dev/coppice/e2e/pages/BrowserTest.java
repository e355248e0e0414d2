package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.coppice.e2e.harness.Chromium.audit;
import static dev.coppice.e2e.harness.Chromium.screenshot;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.RequestOptions;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The web UI of the packaged product, in a real browser. */
class BrowserTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @AutoClose
    static final Installation USER = new Installation();

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    private final String url = USER.server().path("url").asText();
    private final String token = USER.server().path("token").asText();
    private final Tab tab = new Tab(CHROMIUM, USER);
    private final Page page = tab.page();

    @AfterEach
    void closeTheTab() {
        tab.close();
    }

    @Test
    void addsATaskAndWatchesItFinish() {
        page.keyboard().press("n");
        tab.fillForm("echo first words\n" + ScriptPause.HOLD + """

                echo last words
                echo 'A fine project.' > README.md
                printf 'def add(a, b):\\n    return a + b\\n' > calc.py
                """);
        page.getByLabel("Check").fill("test -f calc.py");
        tab.button("Add task").click();

        assertThat(page.locator("#log")).containsText("first words");
        assertThat(tab.state()).hasText("Running");
        assertThat(page.locator("progress")).isVisible();
        audit(page, "running");
        new ScriptPause(USER).release(1);

        assertThat(tab.state()).hasText("Done");
        assertThat(page.locator("#log")).containsText("last words");
        assertThat(page.locator("#log").textContent()).containsOnlyOnce("first words");
        assertThat(page.locator("#check")).containsText("Check passed");
        assertThat(USER.repository().resultBranches())
                .contains(page.locator("#branch").textContent());
        audit(page, "done");

        page.getByText("View diff").click();
        assertThat(page.locator("[data-path='README.md'] .new mark")).containsText("fine");
        assertThat(page.locator("[data-path='calc.py'] .hljs-keyword")).hasText(new String[] {"def", "return"});
        screenshot(page, "unified");
        page.getByText("Split").click();
        assertThat(page.locator("[data-path='README.md'] tr .code"))
                .hasText(new String[] {"A project.", "A fine project."});
        screenshot(page, "split");
    }

    @Test
    void theTaskPageReadsAsAConversation() {
        String id = tab.add(
                "Three turns", "echo 1 >one; git add one; git commit -qm 'Add one'; echo First", "check", "true");
        USER.awaitEnd(id);
        tab.open("/tasks/" + id);
        for (String reply : List.of("echo 2 >two; echo Second", "echo Broken; " + ScriptPause.HOLD + "\nexit 3")) {
            page.getByLabel("Reply").fill(reply);
            tab.button("Send reply").click();
            assertThat(page.locator(".turn").last()).containsText(reply.substring(0, 11));
            // The turn can show before the form has its answer, which empties the field.
            assertThat(page.getByLabel("Reply")).isEmpty();
        }
        Locator turns = page.locator(".turn");
        assertThat(turns.locator(".state")).hasText(new String[] {"Done", "Done", "Running"});
        assertThat(turns.last().locator(".said, details")).hasCount(0);
        new ScriptPause(USER).release(1);

        assertThat(tab.state()).hasText("Failed");
        assertThat(turns.locator(".said")).hasText(new String[] {"First", "Second"});
        assertThat(turns.first().locator(".commits")).containsText("Add one");
        assertThat(turns.nth(1)).containsText("Check passed");
        assertThat(turns.last()).not().containsText("Check passed");
        audit(page, "conversation");
    }

    @Test
    void whatIsTypedWhileAReplyIsOnItsWayStays() {
        String id = tab.add("Typing on", "echo 1 >one");
        USER.awaitEnd(id);
        tab.open("/tasks/" + id);
        List<Route> held = new ArrayList<>();
        page.route("**/continue", held::add);
        page.getByLabel("Reply").fill("echo 2 >two");
        tab.button("Send reply").click();
        page.waitForCondition(() -> !held.isEmpty());

        page.getByLabel("Reply").fill("And then");
        held.get(0).resume();

        assertThat(page.locator(".turn .state")).hasText(new String[] {"Done", "Done"});
        assertThat(page.getByLabel("Reply")).hasValue("And then");
    }

    @Test
    void theBoardFollowsATaskThatIsCancelledAndRetried() {
        String id = tab.add("Slow work", "echo started; " + ScriptPause.HOLD, "network", "host");
        Locator row = page.locator("[data-group=running] [data-task='" + id + "']");
        assertThat(row).containsText("host network");
        assertThat(row.locator("progress")).isVisible();
        audit(page, "board");

        row.getByText("Slow work").click();
        assertThat(page.locator("#log")).containsText("started");
        tab.button("Cancel").click();
        // The page that sent the form can show the outcome too, but sends no other.
        page.waitForURL(url + "/tasks/" + id + ".1");
        assertThat(tab.state()).hasText("Cancelled");

        tab.button("Retry").click();
        assertThat(page).hasURL(url + "/tasks/" + id + ".2");
        assertThat(page.locator("#log")).containsText("started");
        audit(page, "retried");
        tab.button("Cancel all").click();
        assertThat(page.locator(".card .state")).hasText(new String[] {"Cancelled", "Cancelled"});
    }

    @Test
    void searchesAndPagesTheBoard() {
        List<String> ids = IntStream.range(0, 13)
                .mapToObj(n -> tab.add("Haystack " + n + ".", "true"))
                .toList();
        ids.forEach(USER::awaitEnd);

        page.keyboard().press("/");
        page.keyboard().type("haystack 3.");
        assertThat(page.locator(".row .title")).hasText(new String[] {"Haystack 3."});

        page.getByLabel("Search tasks").fill("haystack");
        assertThat(page.locator(".row")).hasCount(10);
        page.getByText("Older").click();
        assertThat(page.locator(".row .title")).hasText(new String[] {"Haystack 2.", "Haystack 1.", "Haystack 0."});
    }

    @Test
    void aRefusedFormKeepsWhatWasTyped() {
        String prompt = "\n# größe & </textarea>\n" + "a long prompt ".repeat(2000);
        page.navigate(url + "/tasks/new");
        tab.fillForm(prompt);
        page.getByLabel("Time budget").fill("soon");
        tab.button("Add task").click();

        assertThat(page.getByRole(AriaRole.ALERT)).containsText("soon");
        assertThat(page.getByLabel("Prompt").inputValue()).isEqualTo(prompt);
        assertThat(page.getByLabel("Time budget")).hasValue("soon");
        assertThat(page.getByLabel("shell")).isChecked();
        audit(page, "refused");
        tab.ignoreStatus(400);
    }

    @Test
    void markupInOutputAndFileNamesStaysText() {
        String id = tab.add(MARKUP, "m='" + MARKUP + "'; echo \"$m\" | tee \"$m.html\"; exit 1");
        USER.awaitEnd(id);

        assertThat(page.locator("[data-task='" + id + "'] .title")).hasText(MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
        page.navigate(url + "/tasks/" + id);
        assertThat(page.locator("#log")).containsText(MARKUP);
        assertThat(page.locator(".output")).containsText(MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
        audit(page, "failed");
        page.getByText("View diff").click();
        assertThat(page.locator(".file .path")).hasText(MARKUP + ".html");
        assertThat(page.locator(".code").first()).hasText(MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
    }

    @Test
    void nothingIsServedWithoutTheToken() {
        String id = tab.add("Private matter", "true");
        assertThat(page).hasURL(url + "/");
        signOut();

        for (String path :
                List.of("/", "/events", "/tasks/new", "/tasks/" + id + "/diff", "/api/v1/tasks/" + id + "/log")) {
            assertThat(page.request().get(url + path).status()).as(path).isEqualTo(401);
        }
        page.navigate(url + "/tasks/" + id);
        assertThat(page.locator("main")).containsText("coppice ui");
        assertThat(page.content()).doesNotContain("Private matter");
        audit(page, "sign-in");
        tab.ignoreStatus(401);
    }

    @Test
    void aLinkOnAnotherSiteOpensSignedIn() {
        String id = tab.add("Linked", "true");
        // To a browser, localhost and 127.0.0.1 are different sites.
        page.navigate(url.replace("127.0.0.1", "localhost") + "/?token=" + token);
        page.evaluate("url => { location.href = url }", url + "/tasks/" + id);

        assertThat(page.locator("h1")).containsText("Linked");
    }

    @Test
    void aWrongHostOrOriginIsRefused() {
        String id = tab.add("Guarded", "true");
        USER.awaitEnd(id);
        String retry = "/tasks/" + id + "/retry";
        RequestOptions otherHost =
                RequestOptions.create().setHeader("Host", "example.test").setHeader("Authorization", "Bearer " + token);

        assertThat(page.request().get(url, otherHost).status()).isEqualTo(403);
        assertThat(post(retry, "http://example.test")).isEqualTo(403);
        assertThat(USER.task(id).path("attempts")).hasSize(1);
        assertThat(post(retry, url)).isEqualTo(200);
    }

    @Test
    void theBrowsersKeyIsNoTokenAndAPageWithoutItSaysSo() {
        RequestOptions both = RequestOptions.create()
                .setHeader("Authorization", "Bearer " + key())
                .setHeader("Coppice-Key", key());

        assertThat(key()).doesNotContain(token);
        assertThat(page.request().get(url + "/api/v1/server", both).status()).isEqualTo(401);

        page.evaluate("localStorage.clear()");
        tab.button("Pause").click();
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("coppice ui");
        assertThat(page.locator("#queue-state")).not().hasText("Paused");
        tab.ignoreStatus(401);
    }

    @Test
    void uiOpensTheBrowserWithACodeThatWorksOnce() throws IOException {
        Path opened = USER.home().resolve("opened");
        USER.write(
                USER.home().resolve(".local/bin/xdg-open"), "#!/bin/sh\necho \"$1\" >~/part && mv ~/part ~/opened\n");
        assertThat(USER.export("DISPLAY", ":0").coppice("ui").ok().out()).contains(token);
        Waiting.eventually().until(() -> Files.exists(opened));
        String link = Files.readString(opened).strip();
        assertThat(link).doesNotContain(token);

        for (int status : List.of(200, 401)) {
            signOut();
            assertThat(page.navigate(link).status()).isEqualTo(status);
        }
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("used up");
        tab.ignoreStatus(401);
    }

    @Test
    void aMissingPageSaysSo() {
        tab.open("/tasks/999999");

        assertThat(page.getByRole(AriaRole.ALERT)).containsText("no task 999999");
        audit(page, "problem");
        tab.ignoreStatus(404);
    }

    private String key() {
        return (String) page.evaluate("localStorage.getItem('key')");
    }

    private void signOut() {
        // An address with no script that could ask for more.
        tab.open("/assets/base.css");
        page.evaluate("localStorage.clear()");
    }

    private int post(String path, String origin) {
        return page.request()
                .post(
                        url + path,
                        RequestOptions.create().setHeader("Origin", origin).setHeader("Coppice-Key", key()))
                .status();
    }
}
