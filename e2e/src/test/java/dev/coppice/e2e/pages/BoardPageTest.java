package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.coppice.e2e.harness.Chromium.audit;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Tab;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The board when it is full, empty, narrow or changing, in a real browser. */
class BoardPageTest {
    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    @AutoClose
    final Installation user = new Installation().configure("""
            evidenceRuns: 0
            agents:
              talk: {command: [sh, -c, 'printf "## Steps\\n\\n- **one**\\n\\nWhich port?\\n"']}""");

    private final Repository repository = user.repository();
    private final Tab tab = new Tab(CHROMIUM, user);
    private final Page page = tab.page();

    @AfterEach
    void closeTheTab() {
        tab.close();
    }

    @Test
    void failuresAreCountedAndADoubleClickDismissesOnlyThoseShown() {
        user.awaitEnd(tab.add("Quiet", "true"));
        IntStream.range(0, 13)
                .mapToObj(n -> tab.add("Broken " + n, "exit 3"))
                .toList()
                .forEach(user::awaitEnd);
        Locator heading = page.locator(".failures h2");
        assertThat(heading).containsText("10 of 13");
        assertThat(page.locator("[data-group=finished] .title")).hasText(new String[] {"Quiet"});
        audit(page, "failures");
        page.getByText("Show more failures").click();
        assertThat(page.locator(".failures .row")).hasCount(13);

        tab.open("/");
        tab.button("Dismiss").click();
        assertThat(page.locator(".failures .row")).hasCount(3);
        AtomicInteger sent = new AtomicInteger();
        page.onRequest(request -> sent.addAndGet(request.url().endsWith("/dismiss") ? 1 : 0));
        // The second click of two, after the refresh has come between them.
        tab.button("Dismiss").dispatchEvent("click", Map.of("detail", 2));
        tab.button("Pause").click();
        assertThat(page.locator("#queue-state")).hasText("Paused");
        assertThat(sent).hasValue(0);
        assertThat(page.locator(".failures .row")).hasCount(3);

        page.getByLabel("Search tasks").fill("FAILED 12 broken");
        assertThat(page.locator(".row .title")).hasText(new String[] {"Broken 12", "Broken 10"});
    }

    @Test
    void aQuestionNeedsTheUserUntilItIsDismissed() {
        String id = tab.add("Serve it", "Serve it", "agents", List.of("talk"));
        assertThat(page.locator("[data-group=review] .question")).hasText("Asks: Which port?");
        assertThat(page.locator("#show-review .tally")).hasText("1");
        assertThat(page.locator("[data-group=finished]")).hasCount(0);
        audit(page, "question");

        tab.button("Dismiss task " + id).click();
        assertThat(page.locator("[data-group=finished] .title")).hasText("Serve it");
    }

    @Test
    void anEmptyBoardCanBePaused() {
        tab.button("Pause").click();

        assertThat(page.locator("#queue-state")).hasText("Paused");
        assertThat(page.locator(".welcome")).isVisible();
    }

    @Test
    void aPageThatIsSignedOutSaysHowToSignIn() throws IOException {
        user.coppice("stop").ok();
        Files.writeString(user.data().resolve("config.yaml"), "port: " + Loopback.freePort());
        tab.open("/?token=" + user.server().path("token").asText());

        user.coppice("stop").ok();
        assertThat(page.locator("#connection")).hasText("Not connected");
        Files.delete(user.data().resolve("store/token"));
        user.coppice("list").ok();

        assertThat(page.locator("#connection")).hasText("Signed out");
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("coppice ui");
        // An open page goes on asking, and logs each refusal.
        page.close();
        tab.ignoreStatus(401);
        tab.ignoreLostConnections();
    }

    @Test
    void aRefreshKeepsTheSelectionAndTheFocus() {
        String id = tab.add("Selected words", "echo started; " + ScriptPause.HOLD);
        ScriptPause pause = new ScriptPause(user);
        pause.await(1);
        assertThat(page.locator("[data-group=running]")).isVisible();
        page.evaluate("id => getSelection().selectAllChildren(document.getElementById(`task-${id}`))", id);
        tab.add("Another", "true");
        assertThat(page.locator("[data-group=finished]")).containsText("Another");
        assertThat(page.evaluate("String(getSelection())")).isEqualTo("Selected words");

        tab.open("/tasks/" + id);
        page.locator(".asked").focus();
        pause.release(1);
        assertThat(tab.state()).hasText("No changes");
        assertThat(page.locator(".asked")).isFocused();
    }

    @Test
    void aPhoneShowsEveryTabAndTellsRepositoriesOfOneNameApart() {
        for (String name : List.of("work/app", "fork/app")) {
            Repository other = user.emptyRepository(name);
            other.commit("a", "a");
            other.submit("true");
        }
        user.awaitEnd(tab.add("Third", "true"));
        page.setViewportSize(300, 700);

        assertThat(page.locator(".origin > :first-child"))
                .containsText(new String[] {"project", "fork/app", "work/app"});
        assertThat(page.evaluate("document.getElementById('show-finished').getBoundingClientRect().right <= 300"))
                .isEqualTo(true);
    }

    @Test
    void aCancelShowsWhileItWaits() throws IOException {
        Files.writeString(user.data().resolve("config.yaml"), "port: 0\ngrace: 10m");
        String id = tab.add("Stubborn", "trap '' TERM INT; echo ready; while true; do " + ScriptPause.HOLD + "; done");
        tab.open("/tasks/" + id);
        assertThat(page.locator("#log")).containsText("ready");

        tab.button("Cancel").click();

        assertThat(page.locator(".progress")).hasText("stopping");
        assertThat(page.locator("#attempt .notice")).containsText("being stopped");
        assertThat(tab.button("Cancel")).hasCount(0);
        user.killAttempts();
    }

    @Test
    void aPlanIsRenderedAndAReplyToItOutlastsThePage() {
        String id = tab.add("Plan it", "Plan it", "agents", List.of("talk"), "plan", true);
        tab.open("/tasks/" + id);
        assertThat(page.locator(".said li strong")).hasText("one");
        assertThat(page.locator(".said")).hasCSS("max-height", "none");

        page.getByLabel("Reply").fill("Port 80");
        tab.open("/");
        tab.open("/tasks/" + id);
        assertThat(page.getByLabel("Reply")).hasValue("Port 80");
    }

    @Test
    void aLoopShowsItsSettingsOpensARoundAndFitsAPhone() {
        repository.commit("score", "0.00000000000000000009\n");
        String id = tab.add(
                "Lower",
                "echo 12345678901234567000 >score",
                "improve",
                Map.of(
                        "metric",
                        "cat score",
                        "direction",
                        "minimize",
                        "rounds",
                        2,
                        "patience",
                        4,
                        "minGain",
                        "1.5%",
                        "protect",
                        List.of("README.md")));
        user.awaitEnd(id);
        page.setViewportSize(360, 500);
        tab.open("/tasks/" + id);

        assertThat(page.locator(".loop .facts"))
                .containsText(
                        Pattern.compile(
                                "Each round\\s*shell\\s*Patience\\s*4 rounds\\s*Minimum gain\\s*1.5%\\s*Protected paths\\s*README.md"));
        assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(360);
        audit(page, "loop-phone");
        page.setViewportSize(360, 500);
        page.getByLabel("Round 1, attempt").click();
        assertThat(page.locator("#opened h2")).containsText(id + ".2");
        assertThat(page.locator("#opened h2")).isInViewport();
    }
}
