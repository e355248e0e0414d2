package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.coppice.e2e.harness.Chromium.audit;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.Tab;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The form for tasks and schedules, in a real browser. */
class FormPageTest {
    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    @AutoClose
    static final ScriptedModel MODEL = new ScriptedModel("true");

    @AutoClose
    final Installation user = new Installation().configure("""
            evidenceRuns: 0
            agents:
              absent: {command: [no-such-program]}
              keyed: {command: ['true'], upstream: '%s', key: {env: UNSET_KEY}}""".formatted(MODEL.origin()));

    private final Repository repository = user.repository();
    private final Tab tab = new Tab(CHROMIUM, user);
    private final Page page = tab.page();

    @AfterEach
    void closeTheTab() {
        tab.close();
    }

    @Test
    void itOffersWhatIsInstalledAndShowsWhatTheRepositorySets() {
        repository.commit(".coppice.yaml", "budget: 2h\ncheck: make all\n");
        tab.open("/tasks/new");
        assertThat(page.locator("[name=agent][value=keyed]")).hasCount(1);
        assertThat(page.locator("[name=agent][value=absent]")).hasCount(0);
        assertThat(page.locator("#budget")).hasAttribute("placeholder", "30m");

        page.getByLabel("Repository").fill(repository.path().toString());
        assertThat(page.locator("#budget")).hasAttribute("placeholder", "2h");
        assertThat(page.locator("#check")).hasAttribute("placeholder", "make all");
    }

    @Test
    void afterTakesAHashAndRefusesAnotherRepositoryWhichMayStartWithATilde() {
        Repository other = user.emptyRepository("other");
        other.commit("a", "a");
        String first = other.submit("touch b");
        tab.open("/tasks/new");
        tab.fillForm("touch c");
        page.getByText("More options").click();
        page.getByLabel("After").fill("#" + first);
        tab.button("Add task").click();
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("another repository");

        page.getByLabel("Repository").fill("~/" + user.home().relativize(other.path()));
        tab.button("Add task").click();
        page.waitForURL("**/tasks/2");
        assertThat(user.task("2").path("after").asText()).isEqualTo(first);
        tab.ignoreStatus(400);
    }

    @Test
    void sentAgainItAddsNoTwinUnlessItWasChanged() {
        tab.open("/tasks/new");
        for (String script : List.of("echo 1", "echo 1", "echo 2")) {
            tab.fillForm(script);
            tab.button("Add task").click();
            assertThat(page.locator("h1")).hasText(script + " #" + script.substring(5));
            page.goBack();
        }
        assertThat(Json.parse(user.api("GET", "/tasks", ""))).hasSize(2);
    }

    @Test
    void refusalsAndWarningsNameControlsAndAReloadGivesTheForm() {
        repository.write("README.md", "Uncommitted");
        tab.open("/tasks/new");
        tab.fillForm("true");
        page.getByText("More options").click();
        page.getByLabel("Repairs").fill("1");
        tab.button("Add task").click();
        assertThat(page.getByRole(AriaRole.ALERT)).hasText("“Repairs” has no check to repair; add one with “Check”");
        page.getByLabel("Cost limit").fill("0");
        tab.button("Add task").click();
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("“Cost limit” is 0");

        page.reload();
        assertThat(page.locator("h1")).hasText("New task");
        tab.open("/tasks/" + tab.add("Behind", "true"));
        assertThat(page.locator("main > .notice")).containsText("if it should, start from your uncommitted work");
        tab.ignoreStatus(400);
    }

    @Test
    void aScheduleWarnsShowsItsTaskIsEditedAndStaysCurrent() {
        tab.open("/schedules/new");
        page.getByLabel("Prompt").fill("Upgrade\nall of it");
        page.getByLabel("Repository").fill(repository.path().toString());
        page.getByLabel("keyed").check();
        page.getByLabel("Time budget").fill("5m");
        page.getByLabel("When").fill("@yearly");
        tab.button("Add schedule").click();
        assertThat(page.locator("main > .notice")).containsText("UNSET_KEY");
        Locator card = page.locator("[data-schedule='1']");
        assertThat(card.locator(".asked")).containsText("all of it");
        assertThat(card).containsText(Pattern.compile("Agents\\s*keyed\\s*Time budget\\s*5m"));
        assertThat(card).not().containsText("Parameters");
        audit(page, "schedule-card");

        card.getByText("Edit").click();
        assertThat(page.getByLabel("Prompt")).hasValue("Upgrade\nall of it");
        page.getByLabel("When").fill("0 0 2 2 *");
        tab.button("Save schedule").click();
        assertThat(card).containsText(Pattern.compile("0 0 2 2 \\*[^!]*Agents\\s*keyed\\s*Time budget\\s*5m"));
        assertThat(page.locator("[data-schedule]")).hasCount(1);

        user.coppice("schedule", "remove", "1").ok();
        assertThat(page.locator("h1")).hasText("No schedules yet");
    }
}
