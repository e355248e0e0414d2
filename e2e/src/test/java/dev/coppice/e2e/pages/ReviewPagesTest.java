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
import dev.coppice.e2e.harness.ScriptPause;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Comparing, commenting and accepting, in a real browser. */
class ReviewPagesTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String FIX = "sed -i 's/a - b/a + b/' calc.py";
    private static final String CHECK = "grep 'a + b' calc.py && test ! -e veto";

    /** The tidy one keeps each later prompt in a file, and merges when it is asked to. */
    private static final Map<String, String> AGENTS = Map.of(
            "tidy",
            """
            if ! grep -q 'a + b' calc.py; then %s; echo 'Fixed the sign.'; exit; fi
            cat >reply.txt
            tip=$(grep -oE 'git merge [0-9a-f]+' reply.txt | cut -c11-)
            if [ -n "$tip" ]; then git merge -X ours -m Resolve "$tip"; fi""".formatted(FIX),
            "wordy",
            ScriptPause.HOLD + "; " + FIX + "; echo pass >>test_calc.py; echo all: >Makefile",
            "wrong",
            "sed -i 's/a - b/a * b/' calc.py");

    @AutoClose
    static final Installation USER = new Installation().configure("agents: " + agents());

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    private final List<String> errors = new ArrayList<>();
    private final String url = USER.server().path("url").asText();
    private final Repository repository =
            USER.emptyRepository("calc-" + UUID.randomUUID().toString().substring(0, 8));

    @AutoClose
    private final Page page = CHROMIUM.newTab(errors);

    private static Object agents() {
        return Json.object(AGENTS.entrySet().stream()
                // The form keeps this order, and so does a tie.
                .sorted(Map.Entry.comparingByKey())
                .flatMap(agent -> Stream.of(agent.getKey(), Map.of("command", List.of("bash", "-c", agent.getValue()))))
                .toArray());
    }

    @BeforeEach
    void signIn() {
        repository.commit("calc.py", "def add(a, b):\n    return a - b\n");
        repository.commit("test_calc.py", "import calc\n");
        page.navigate(url + "/?token=" + USER.server().path("token").asText());
    }

    @AfterEach
    void theConsoleIsClean() {
        assertThat(errors).isEmpty();
    }

    @Test
    void fromTheFormThroughARaceAndACommentToMain() {
        String id = raceFromTheForm();
        page.navigate(url + "/tasks/" + id + "/compare");
        assertThat(page.locator(".contender .who .state")).hasText(new String[] {"Done", "Check failed", "Running"});
        audit(page, "compare-running");
        page.getByText("Check passed").click();
        new ScriptPause(USER).release(1);
        // The rank can change until the evidence is in.
        USER.awaitEnd(id);

        assertThat(page.locator(".contender .who .state")).hasText(new String[] {"Done", "Done", "Check failed"});
        assertThat(page.locator(".contender h3")).containsText(new String[] {"tidy", "wordy", "wrong"});
        assertThat(page.locator(".leader .output")).isVisible();
        assertThat(page.locator(".leader")).containsText("nothing tells it from");
        assertThat(page.locator(".leader")).containsText("Merges cleanly into main");
        assertThat(page.locator(".contender").nth(1)).containsText("Tests edited test_calc.py");
        assertThat(page.locator("#matrix tbody tr").first().locator(".same")).hasCount(2);
        audit(page, "compare");

        String best = page.locator(".leader h3 .number").textContent();
        page.keyboard().press("d");
        commentByKeyboard();
        page.reload();
        assertThat(page.locator(".comment p")).hasText("Say why, " + MARKUP);
        assertThat(page.locator("#review-bar output")).hasText("1 comment to send");
        audit(page, "comment");
        page.keyboard().press("r");
        audit(page, "reply");
        confirm("Send reply");

        assertThat(page.locator("#matrix")).containsText("reply.txt");
        USER.awaitEnd(id);
        page.navigate(url + "/tasks/" + best + "/diff");
        assertThat(page.locator("#review-bar output")).isEmpty();
        page.keyboard().press("a");
        page.keyboard().press("ArrowDown");
        assertThat(page.getByLabel("Squash")).isChecked();
        audit(page, "accept");
        page.keyboard().press("Enter");

        assertThat(page.locator("[data-review=accepted]")).containsText("main");
        assertThat(card(best)).containsText("Already in main");
        assertThat(repository.git("log", "--format=%s", "main").lines())
                .hasSize(3)
                .startsWith("Fix add");
        assertThat(repository.git("show", "main:calc.py")).contains("a + b");
        assertThat(repository.git("show", "main:reply.txt"))
                .contains("calc.py, line 2:\n>     return a + b\nSay why, " + MARKUP);
        audit(page, "accepted");
    }

    private String raceFromTheForm() {
        page.navigate(url + "/tasks/new");
        page.getByLabel("Prompt").fill("Fix add");
        page.getByLabel("Repository").fill(repository.path().toString());
        AGENTS.keySet().forEach(agent -> page.getByLabel(agent).check());
        page.locator("#check").fill(CHECK);
        page.getByText("Add task").click();
        page.waitForURL(address -> address.matches(".*/tasks/\\d+"));
        return page.url().substring(page.url().lastIndexOf('/') + 1);
    }

    private void commentByKeyboard() {
        assertThat(page.locator(".at[tabindex='0']")).isVisible();
        Stream.of("j", "Tab", "ArrowDown", "ArrowDown", "Enter").forEach(page.keyboard()::press);
        page.keyboard().type("Say why, " + MARKUP);
        page.keyboard().press("Control+Enter");
        assertThat(page.getByLabel("Comment on line 2", new Page.GetByLabelOptions().setExact(true)))
                .isFocused();
    }

    @Test
    void aConflictGoesToTheAgentAndAFailedCheckIsShown() {
        String id = add("agents", List.of("tidy"), "check", CHECK + " || { echo vetoed; false; }");
        String moved = repository.commit("calc.py", "def add(a, b):\n    return b - a\n");
        page.navigate(url + "/tasks/" + id + "/compare");
        assertThat(card(id + ".1")).containsText("Conflicts with main calc.py");
        assertThat(page.getByText("Hand to the agent")).isVisible();

        accept();
        assertThat(page.locator("[data-review=conflict]")).containsText("calc.py");
        assertThat(repository.git("rev-parse", "main")).isEqualTo(moved);
        audit(page, "conflict");
        page.navigate(url + "/tasks/" + id);
        assertThat(page.locator("#review")).containsText("calc.py; hand that to the agent on the comparison");
        page.navigate(url + "/tasks/" + id + "/compare");
        page.getByText("Hand to the agent").click();
        confirm("Send to the agent");
        assertThat(card(id + ".1")).containsText("Merges cleanly into main");

        String vetoed = repository.commit("veto", "no\n");
        accept();
        assertThat(page.locator("[data-review=check_failed] .output")).containsText("vetoed");
        assertThat(repository.git("rev-parse", "main")).isEqualTo(vetoed);
        audit(page, "merged-check-failed");

        page.getByText("Accept…").click();
        page.getByLabel("Target branch").fill("nowhere");
        confirm("Accept");
        assertThat(page.locator("dialog[open] [role=alert]")).containsText("no branch 'nowhere'");
        errors.removeIf(error -> error.contains("status of 400"));
        page.getByLabel("Target branch").fill("main");
        page.getByLabel("Check the merged result").uncheck();
        confirm("Accept");
        assertThat(page.locator("[data-review=accepted]")).isVisible();
        assertThat(repository.git("rev-parse", "main^1")).isEqualTo(vetoed);
    }

    @Test
    void aDiffPageIsTiedToOneCommitAndSaysWhenThereIsANewer() {
        String id = add("agents", List.of("shell"), "prompt", "seq 500 >long.txt") + ".1";
        page.navigate(url + "/tasks/" + id + "/diff");
        String main = repository.git("rev-parse", "main");

        USER.api("POST", "/tasks/" + id + "/reply", Json.object("text", "echo early >early.txt; rm test_calc.py"));
        USER.awaitEnd(id);

        assertThat(page.locator("#outdated")).containsText("newer commit");
        page.locator("[data-path='long.txt'] summary").click();
        assertThat(page.locator("[data-path='long.txt']")).containsText("499");
        audit(page, "outdated");
        accept();
        assertThat(page.locator("[data-review=blocked]")).containsText("newer commit");
        // This is the comparison by now, whose buttons show before its scripts have come.
        page.waitForLoadState();
        assertThat(repository.git("rev-parse", "main")).isEqualTo(main);

        accept();
        assertThat(card(id)).containsText("Already in main");
        assertThat(page.getByText("Accept…")).hasCount(0);
        repository.git("reset", "-q", "--hard", main);
        page.reload();
        assertThat(card(id)).containsText("no longer has");
        assertThat(page.getByText("Accept…")).isVisible();
    }

    @Test
    void theDialogRemembersTheTargetAndAnAcceptCanBeCancelled() {
        String check = "if [ -e hold ]; then " + ScriptPause.HOLD + "; fi";
        String id = add("agents", List.of("tidy"), "check", check) + ".1";
        repository.sh(
                "git switch -qc release; sed -i 's/a - b/b - a/' calc.py; git commit -qam Release; git switch -q main");
        page.navigate(url + "/tasks/" + id + "/compare");
        page.getByText("Accept…").click();
        page.getByLabel("Target branch").fill("release");
        confirm("Accept");
        assertThat(page.locator("[data-review=conflict]")).containsText("release");

        page.getByText("Hand to the agent").click();
        confirm("Send to the agent");
        assertThat(card(id)).containsText("Merges cleanly into release");
        repository.sh("git switch -q release; touch hold; git add .; git commit -qm Hold; git switch -q main");
        page.getByText("Accept…").click();
        assertThat(page.getByLabel("Target branch")).hasValue("release");
        confirm("Accept");
        new ScriptPause(USER).await(1);
        page.getByText("Cancel…").click();
        confirm("Stop");

        assertThat(page.locator("[data-review=blocked]")).containsText("cancelled");
        assertThat(new ScriptPause(USER).held()).isEmpty();
    }

    @Test
    void tenAttemptsFitAPhoneTheirTextStaysTextAndDiscardAsksFirst() {
        String id = add(
                "scripts",
                IntStream.range(0, 10)
                        .mapToObj(n -> Map.of(
                                "label",
                                "script-" + n,
                                "script",
                                "m='%s'; mkdir .husky; seq %d >\".husky/$m\"; echo \"$m\""
                                        .formatted(MARKUP, 1 + n / 2)))
                        .toList());
        page.navigate(url + "/tasks/" + id + "/compare");
        assertThat(page.locator("#matrix tbody th")).hasText(".husky/" + MARKUP);
        assertThat(page.locator("main img")).hasCount(0);
        audit(page, "compare-ten");
        page.setViewportSize(360, 800);
        assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(360);

        card(id + ".1").getByText("Discard").click();
        page.keyboard().press("Enter");
        assertThat(page.locator("dialog[open]")).hasCount(0);
        assertThat(repository.resultBranches()).hasSize(10);
        card(id + ".1").getByText("Discard").click();
        confirm("Discard");

        assertThat(page.locator(".contender").last()).containsText("It was discarded.");
        assertThat(repository.resultBranches()).hasSize(9);
    }

    private String add(Object... fields) {
        Object request = Json.with(
                Json.object("prompt", "Fix add", "repo", repository.path().toString()), fields);
        String id = Json.parse(USER.api("POST", "/tasks", request)).path("id").asText();
        USER.awaitEnd(id);
        return id;
    }

    private Locator card(String attempt) {
        return page.locator("[id='attempt-" + attempt + "']");
    }

    private void accept() {
        page.getByText("Accept…").click();
        confirm("Accept");
    }

    private void confirm(String name) {
        page.locator("dialog[open]")
                .getByRole(AriaRole.BUTTON, new Locator.GetByRoleOptions().setName(name))
                .click();
    }
}
