package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.coppice.e2e.harness.Chromium.audit;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Dialog;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** What a user does from day to day, in a real browser. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Order(1)
class EverydayPagesTest {
    private static final String ECHO_AGENT =
            "agents: {echo: {command: [sh, -c, 'echo \"$@\" >said', sh], modelArgs: ['{model}']}}";

    @AutoClose
    static final Installation USER = new Installation().configure(ECHO_AGENT);

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    private final Tab tab = new Tab(CHROMIUM, USER);
    private final Page page = tab.page();
    private final ScriptPause pause = new ScriptPause(USER);

    @AfterEach
    void closeTheTab() {
        tab.close();
    }

    @Test
    @Order(1)
    void theEmptyBoardTeachesTheFirstCommand() {
        assertThat(page.locator(".command").first()).containsText("coppice add");
        audit(page, "empty");
    }

    @Test
    void aReplyMakesThePageAndItsLogLiveAgain() {
        String id = tab.add("Talk", "echo first turn; echo 1 >one");
        tab.open("/tasks/" + id);
        assertThat(tab.state()).hasText("Done");
        assertThat(page.locator("#compare")).hasAttribute("href", "/tasks/" + id + "/compare");
        page.evaluate("window.notReloaded = true");

        page.getByLabel("Reply").fill(" ");
        tab.button("Send reply").click();
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("the reply");
        page.getByLabel("Reply").fill("echo second turn\n" + ScriptPause.HOLD + "\necho 2 >two");
        page.keyboard().press("Control+Enter");
        assertThat(page.locator("#log")).containsText("second turn");
        assertThat(tab.state()).hasText("Running");
        pause.release(1);
        assertThat(page.locator(".panel").last()).containsText("in 2 files");

        USER.api("POST", "/tasks/" + id + "/reply", Json.object("text", "echo from elsewhere; echo 3 >three"));
        assertThat(page.locator("#log")).containsText("from elsewhere");
        assertThat(page.locator(".panel").last()).containsText("in 3 files");
        assertThat(page.locator("#log").textContent()).containsOnlyOnce("first turn");
        assertThat(page.getByLabel("Reply")).isEmpty();
        assertThat(page.evaluate("window.notReloaded")).isEqualTo(true);
        tab.ignoreStatus(400);
    }

    @Test
    void aPlanIsApprovedOnItsPage() {
        tab.open("/tasks/new");
        tab.fillForm("echo I will write a file; echo x >planned");
        page.getByLabel("Plan first").check();
        tab.button("Add task").click();
        assertThat(tab.state()).hasText("Planned");
        audit(page, "planned");

        tab.button("Approve plan").click();
        assertThat(tab.state()).hasText("Done");
        assertThat(USER.repository().read(shownTask().at("/attempts/0"), "planned"))
                .isEqualTo("x");
    }

    @Test
    void anIssueStandsInForThePrompt() {
        tab.open("/tasks/new");
        tab.fillForm("");
        page.getByText("More options").click();
        page.locator("#issue").fill("the last one");
        tab.button("Add task").click();

        assertThat(page.getByRole(AriaRole.ALERT)).containsText("is not an issue");
        tab.ignoreStatus(400);
    }

    @Test
    void theFormTakesATemplateModelsAndTheRareOptions() {
        String earlier = tab.add("Earlier", "echo 1 >earlier");
        tab.open("/tasks/new");
        page.getByLabel("Template").selectOption("fix-tests");
        page.getByLabel("command").fill("not the chosen template's");
        page.getByLabel("Template").selectOption("add-tests");
        page.locator("[name='parameter:add-tests:target']").fill("src/parser");
        page.locator("[name=agent][value=echo]").check();
        page.getByLabel("Models of echo").fill("small, large");
        page.getByText("More options").click();
        page.getByLabel("Repairs").fill("3");
        page.getByLabel("Priority").fill("-2");
        page.getByLabel("After").fill(earlier);
        page.getByLabel("Stall limit").fill("5m");
        audit(page, "form");
        for (String cost : List.of("NaN", "2.50")) {
            page.getByLabel("Cost limit").fill(cost);
            tab.button("Add task").click();
            assertThat(page.getByRole(AriaRole.ALERT)).containsText(cost.equals("NaN") ? "give dollars" : "no price");
        }
        page.getByLabel("Cost limit").clear();
        tab.button("Add task").click();

        assertThat(page.locator(".card .state")).hasText(new String[] {"Done", "Done"});
        JsonNode task = shownTask();
        assertThat(task.path("prompt").asText()).contains("src/parser");
        assertThat(Json.ofAttempts(task, "model")).containsExactly("small", "large");
        assertThat(List.of("repair", "priority", "after"))
                .map(field -> task.path(field).asText())
                .containsExactly("3", "-2", earlier);
        tab.ignoreStatus(400);
    }

    @Test
    void aPausedQueueSaysWhyATaskWaitsAndARunningOneWhatItDoes() {
        USER.awaitEnd(tab.add("Before the pause", "echo x >x"));
        tab.button("Pause").click();
        assertThat(page.locator("#queue-state")).hasText("Paused");
        String id = tab.add("Held back", "echo reading; " + ScriptPause.HOLD + "; echo writing; sleep 600");
        assertThat(row("waiting", id)).containsText("the queue is paused");
        audit(page, "paused");

        tab.button("Resume").click();
        assertThat(row("running", id).locator(".latest")).hasText("reading");
        pause.release(1);
        assertThat(row("running", id).locator(".latest")).hasText("writing");
        page.locator(".timeline a[href='/tasks/" + id + ".1'] .busy").click();
        tab.button("Cancel").click();
        assertThat(tab.state()).hasText("Cancelled");
    }

    @Test
    void aFailureWithoutABranchStaysOnTopUntilItIsDismissed() {
        try (WebhookReceiver receiver = new WebhookReceiver()) {
            receiver.failing(true);
            USER.configure(ECHO_AGENT + "\nnotify: [{webhook: '" + receiver.url() + "'}]");
            String id = tab.add("Broken", "exit 3");
            assertThat(row("failed", id)).containsText("Failed");
            assertThat(page.locator(".group").first()).hasAttribute("data-group", "failed");
            assertThat(row("finished", id)).hasCount(0);
            Waiting.eventually()
                    .until(() -> !Json.parse(USER.api("GET", "/notifications/failures", ""))
                            .isEmpty());
            page.reload();
            assertThat(page.locator("#undelivered")).containsText("webhook");
            audit(page, "trouble");

            tab.button("Dismiss").click();
            assertThat(row("finished", id)).isVisible();
            assertThat(row("failed", id)).hasCount(0);
        } finally {
            USER.configure(ECHO_AGENT);
        }
    }

    @Test
    void whatBecameOfAResultIsShown() {
        String taken = tab.add("Taken", "echo x >taken");
        String dropped = tab.add("Dropped", "echo x >dropped; exit 1");
        assertThat(row("review", taken).locator(".review")).hasAttribute("href", "/tasks/" + taken + "/compare");
        assertThat(row("review", dropped)).isVisible();
        assertThat(page.locator("#disk")).not().containsText(" 0 bytes free");
        USER.api("POST", "/tasks/" + dropped + "/discard", "");
        assertThat(row("finished", dropped)).containsText("Discarded");

        tab.open("/tasks/" + taken);
        USER.api("POST", "/tasks/" + taken + "/accept", "");
        assertThat(page.locator("#review.good")).containsText("main");
        audit(page, "accepted");
    }

    @Test
    void aScheduleIsAddedListedAndRemoved() {
        page.keyboard().press("s");
        page.getByText("New schedule").click();
        tab.fillForm("echo nightly");
        page.getByLabel("When").fill("at night");
        page.getByLabel("Time zone").fill("Asia/Tokyo");
        tab.button("Add schedule").click();
        assertThat(page.getByRole(AriaRole.ALERT)).containsText("at night");
        audit(page, "schedule-form");
        page.getByLabel("When").fill("0 11 1 1 *");
        tab.button("Add schedule").click();

        assertThat(page.locator(".times time")).hasCount(3);
        assertThat(page.locator(".times time").first().getAttribute("datetime")).endsWith("-01-01T02:00:00Z");
        audit(page, "schedules");
        page.onceDialog(Dialog::accept);
        tab.button("Remove").click();
        assertThat(page.locator("h1")).hasText("No schedules yet");
        assertThat(Json.parse(USER.api("GET", "/schedules", ""))).isEmpty();
        audit(page, "no-schedules");
        tab.ignoreStatus(400);
    }

    @Test
    void theBrowserTellsOfEndingsOnceAsked() {
        USER.awaitEnd(tab.add("Unasked", "true"));
        page.context().grantPermissions(List.of("notifications"));
        page.addInitScript("""
                window.told = [];
                window.Notification = class extends Notification {
                  constructor(title, options) { super(title, options); told.push(`${title}: ${options.body}`); }
                };""");
        page.reload();
        tab.button("Notify me").click();
        assertThat(tab.button("Stop notifying")).isVisible();

        String first = tab.add("Race", "echo x >x", "attempts", 2);
        page.waitForFunction("() => told.length > 0");
        String second = tab.add("Idle", "true");
        page.waitForFunction("() => told.length > 1");
        assertThat(page.evaluate("told"))
                .isEqualTo(List.of("#" + first + " Race: shell: Done", "#" + second + " Idle: shell: No changes"));
    }

    private Locator row(String group, String id) {
        return page.locator("[data-group=" + group + "] [data-task='" + id + "']");
    }

    private JsonNode shownTask() {
        return USER.task(page.url().substring(page.url().lastIndexOf('/') + 1));
    }
}
