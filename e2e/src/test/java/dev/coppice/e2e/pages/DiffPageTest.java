package dev.coppice.e2e.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.coppice.e2e.harness.Chromium.audit;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Tab;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the diff page keeps and warns of, in a real browser. */
class DiffPageTest {
    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    @AutoClose
    final Installation user = new Installation().configure("evidenceRuns: 0");

    private final Repository repository = user.repository();
    private final Tab tab = new Tab(CHROMIUM, user);
    private final Page page = tab.page();

    @AfterEach
    void closeTheTab() {
        tab.close();
    }

    @Test
    void acceptNamesFlagsUnsentCommentsAndASiblingThatLandedAndIsRefusedInThePagesWords() {
        repository.commit("test_calc.py", "import calc\n");
        String id = tab.add("Race", "rm test_calc.py; seq 3 >$RANDOM$RANDOM", "attempts", 2);
        user.awaitEnd(id);
        tab.open("/tasks/" + id + ".2/diff");
        comment(2, "Why?");
        user.coppice("accept", id + ".1").ok();
        assertThat(page.locator("#landed")).not().isEmpty();

        for (String place : List.of(".2/diff", "/compare")) {
            tab.open("/tasks/" + id + place);
            tab.button("Accept…").click();
            assertThat(page.locator("[data-show=cautions]"))
                    .containsText(id + ".1 has already landed · 1 comment not sent");
        }
        page.getByLabel("Target branch").fill("nowhere");
        tab.button("Accept").click();
        assertThat(page.locator("dialog[open] [role=alert]")).containsText("name the target with “Target branch”");
        tab.ignoreStatus(400);
    }

    @Test
    void acceptNamesDeletedTests() {
        repository.commit("test_calc.py", "import calc\n");
        user.awaitEnd(tab.add("Tidy", "rm test_calc.py"));
        tab.open("/tasks/1.1/diff");

        tab.button("Accept…").click();

        assertThat(page.locator("[data-show=cautions]")).hasText("Tests deleted");
    }

    @Test
    void aDraftOutlastsCommentsAndThePageAndAMovedCommentCanBeRemoved() {
        user.awaitEnd(tab.add("Count", "seq 3 >numbers"));
        tab.open("/tasks/1.1/diff");
        comment(1, "First remark");
        tab.button("Reply…").click();
        Locator reply = page.locator("#reply-text");
        reply.fill("My own words\n" + reply.inputValue());
        page.keyboard().press("Escape");
        comment(3, "Second remark");
        assertThat(page.locator("#strays")).isHidden();

        user.api("POST", "/tasks/1.1/reply", Json.object("text", "sed -i 1a1.5 numbers; sed -i 1i0 numbers"));
        user.awaitEnd("1");
        tab.open("/tasks/1.1/diff");
        assertThat(page.locator(".lines")).containsText("1.5");
        assertThat(page.locator("#strays .remark p")).hasText(new String[] {"First remark", "Second remark"});
        audit(page, "strays");
        page.locator("#strays").getByText("Remove").first().click();

        assertThat(page.locator("#review-bar output")).hasText("1 comment to send");
        tab.button("Reply…").click();
        assertThat(reply.inputValue())
                .startsWith("My own words")
                .contains("Second remark")
                .doesNotContain("First remark");
    }

    @Test
    void aPageBeyondTheLastIsTheLast() {
        user.awaitEnd(tab.add("Many", "touch {1..51}"));

        tab.open("/tasks/1.1/diff?page=9");

        assertThat(page.locator(".pager")).containsText("Page 2 of 2");
        assertThat(page.locator(".file")).hasCount(1);
    }

    private void comment(int line, String text) {
        tab.button("Comment on line " + line).click();
        page.keyboard().type(text);
        tab.button("Done").click();
    }
}
