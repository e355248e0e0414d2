package dev.coppice.e2e;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.coppice.e2e.harness.Chromium.audit;
import static dev.coppice.e2e.harness.Chromium.photograph;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.RequestOptions;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The web UI of the packaged product, in a real browser. */
class BrowserTest {
    private static final String UNTIL_RELEASED = "sleep 4242 || true";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @AutoClose
    static final Installation USER = new Installation();

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    private final List<String> errors = new ArrayList<>();
    private final String url = USER.server().path("url").asText();
    private final String token = USER.server().path("token").asText();

    @AutoClose
    private final Page page = CHROMIUM.newTab(errors);

    @BeforeEach
    void signIn() {
        page.navigate(url + "/?token=" + token);
    }

    @AfterEach
    void theConsoleIsClean() {
        assertThat(errors).isEmpty();
    }

    @Test
    void addsATaskAndWatchesItFinish() {
        page.keyboard().press("n");
        fillForm("echo first words\n" + UNTIL_RELEASED + """

                echo last words
                echo 'A fine project.' > README.md
                printf 'def add(a, b):\\n    return a + b\\n' > calc.py
                """);
        page.getByLabel("Check").fill("test -f calc.py");
        photograph(page, "form");
        button("Add task").click();

        assertThat(page.locator("#log")).containsText("first words");
        assertThat(state()).hasText("Running");
        assertThat(page.locator("progress")).isVisible();
        photograph(page, "running");
        release();

        assertThat(state()).hasText("Done");
        assertThat(page.locator("#log")).containsText("last words");
        assertThat(page.locator("#log").textContent()).containsOnlyOnce("first words");
        assertThat(page.locator("#check")).containsText("Check passed");
        assertThat(USER.repository().resultBranches())
                .contains(page.locator("#branch").textContent());
        photograph(page, "done");

        page.getByText("View diff").click();
        assertThat(page.locator("[data-path='README.md'] .new mark")).containsText("fine");
        assertThat(page.locator("[data-path='calc.py'] .hljs-keyword")).hasText(new String[] {"def", "return"});
        photograph(page, "unified");
        page.getByText("Split").click();
        assertThat(page.locator("[data-path='README.md'] tr .code"))
                .hasText(new String[] {"A project.", "A fine project."});
        photograph(page, "split");
    }

    @Test
    void theBoardFollowsATaskThatIsCancelledAndRetried() {
        String id = add("Slow work", "echo started; " + UNTIL_RELEASED, "network", "host");
        Locator row = page.locator("[data-group=running] [data-task='" + id + "']");
        assertThat(row).containsText("host network");
        assertThat(row.locator("progress")).isVisible();
        photograph(page, "board");

        row.getByText("Slow work").click();
        assertThat(page.locator("#log")).containsText("started");
        button("Cancel").click();
        assertThat(state()).hasText("Cancelled");

        button("Retry").click();
        assertThat(page).hasURL(url + "/tasks/" + id + ".2");
        assertThat(page.locator("#log")).containsText("started");
        photograph(page, "retried");
        button("Cancel all").click();
        assertThat(page.locator(".card .state")).hasText(new String[] {"Cancelled", "Cancelled"});
    }

    @Test
    void searchesAndPagesTheBoard() {
        List<String> ids = IntStream.range(0, 13)
                .mapToObj(n -> add("Haystack " + n + ".", "true"))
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
        fillForm(prompt);
        page.getByLabel("Time budget").fill("soon");
        button("Add task").click();

        assertThat(page.getByRole(AriaRole.ALERT)).containsText("soon");
        assertThat(page.getByLabel("Prompt").inputValue()).isEqualTo(prompt);
        assertThat(page.getByLabel("Time budget")).hasValue("soon");
        assertThat(page.getByLabel("shell")).isChecked();
        photograph(page, "refused");
        errors.removeIf(error -> error.contains("status of 400"));
    }

    @Test
    void markupInOutputAndFileNamesStaysText() {
        String id = add(MARKUP, "m='" + MARKUP + "'; echo \"$m\" | tee \"$m.html\"; exit 1");
        USER.awaitEnd(id);

        assertThat(page.locator("[data-task='" + id + "'] .title")).hasText(MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
        page.navigate(url + "/tasks/" + id);
        assertThat(page.locator("#log")).containsText(MARKUP);
        assertThat(page.locator(".output")).containsText(MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
        photograph(page, "failed");
        page.getByText("View diff").click();
        assertThat(page.locator(".file .path")).hasText(MARKUP + ".html");
        assertThat(page.locator(".code").first()).hasText(MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
    }

    @Test
    void largeLogsAndDiffsComeInParts() {
        String id = add("Large", "for i in $(seq 100 219); do echo $i > f$i; done; seq -f 'é line %.0f' 200000");
        USER.awaitEnd(id);
        page.navigate(url + "/tasks/" + id);
        Locator log = page.locator("#log");
        assertThat(log).containsText("line 200000");
        assertThat(log.textContent().length()).isLessThan(70_000);

        for (int step = 0; step < 10; step++) {
            String top = log.textContent().substring(0, 40);
            button("Load earlier").click();
            page.waitForCondition(() -> !log.textContent().startsWith(top));
        }
        List<String> lines = log.textContent().lines().toList();
        int first = Integer.parseInt(lines.get(1).substring("é line ".length()));
        assertThat(lines.size()).isBetween(20_000, 40_000);
        assertThat(String.join("\n", lines.subList(1, lines.size() - 1)))
                .isEqualTo(IntStream.range(first, first + lines.size() - 2)
                        .mapToObj(n -> "é line " + n)
                        .collect(Collectors.joining("\n")));
        button("Jump to end").click();
        assertThat(log).containsText("line 200000");

        page.navigate(url + "/tasks/" + id + "/diff?page=2");
        assertThat(page.locator(".file")).hasCount(50);
        assertThat(page.locator(".code").first()).hasText("150");
        assertThat(page.locator(".lines").count()).isLessThan(50);
    }

    @Test
    void nothingIsServedWithoutTheToken() {
        String id = add("Private matter", "true");
        assertThat(page).hasURL(url + "/");
        assertThat(page.evaluate("document.cookie")).isEqualTo("");
        page.navigate("about:blank");
        page.context().clearCookies();

        for (String path :
                List.of("/", "/events", "/tasks/new", "/tasks/" + id + "/diff", "/api/v1/tasks/" + id + "/log")) {
            assertThat(page.request().get(url + path).status()).as(path).isEqualTo(401);
        }
        page.navigate(url + "/tasks/" + id);
        assertThat(page.locator("main")).containsText("coppice ui");
        assertThat(page.content()).doesNotContain("Private matter");
        audit(page, "sign-in");
        errors.removeIf(error -> error.contains("status of 401"));
    }

    @Test
    void aLinkOnAnotherSiteOpensSignedIn() {
        String id = add("Linked", "true");
        // To a browser, localhost and 127.0.0.1 are different sites.
        page.navigate(url.replace("127.0.0.1", "localhost") + "/?token=" + token);
        page.evaluate("url => { location.href = url }", url + "/tasks/" + id);

        assertThat(page.locator("h1")).containsText("Linked");
    }

    @Test
    void aWrongHostOrOriginIsRefused() {
        String id = add("Guarded", "true");
        USER.awaitEnd(id);
        String retry = url + "/tasks/" + id + "/retry";
        RequestOptions otherHost =
                RequestOptions.create().setHeader("Host", "example.test").setHeader("Authorization", "Bearer " + token);

        assertThat(page.request().get(url, otherHost).status()).isEqualTo(403);
        assertThat(page.request()
                        .post(retry, RequestOptions.create().setHeader("Origin", "http://example.test"))
                        .status())
                .isEqualTo(403);
        assertThat(USER.task(id).path("attempts")).hasSize(1);
        assertThat(page.request()
                        .post(retry, RequestOptions.create().setHeader("Origin", url))
                        .status())
                .isEqualTo(200);
    }

    private static String add(String title, String script, Object... more) {
        String repo = USER.repository().path().toString();
        Object request = Json.with(
                Json.object("title", title, "prompt", script, "repo", repo, "agents", List.of("shell")), more);
        return Json.parse(USER.api("POST", "/tasks", request)).path("id").asText();
    }

    /** Ends the sleep of {@link #UNTIL_RELEASED}. */
    private static void release() {
        Waiting.eventually()
                .until(() -> USER.attemptProcesses().stream()
                        .filter(process -> List.of(process.info().arguments().orElse(new String[0]))
                                .equals(List.of("4242")))
                        .anyMatch(ProcessHandle::destroy));
    }

    private void fillForm(String script) {
        page.getByLabel("Prompt").fill(script);
        page.getByLabel("Repository").fill(USER.repository().path().toString());
        page.getByLabel("shell").check();
    }

    private Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    private Locator state() {
        return page.locator(".panel .state");
    }
}
