package dev.coppice.e2e.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.Tab;
import dev.coppice.e2e.harness.Waiting;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An independent agent reviews the results. */
class ReviewerTest {
    /** Prefers the candidate whose file says "good", and objects to one that says "bad". */
    private static final String JUDGE = """
    prompt=$(cat); choice=null findings=
    [[ $prompt != *ramble* ]] || { echo 'They all have their merits.'; exit; }
    [[ $prompt != *crash* ]] || exit 3
    while read -r _ name commit; do
      git checkout -qf $commit; git log --all | grep -i -e attempt -e script && exit 9
      ! grep -q good work || choice=\\"${name%:}\\"
      ! grep -q bad work || findings+='{"candidate": "'${name%:}'", "file": "work", "line": 1, "serious": true, "text": "<b>It is bad</b>"}'
      echo spoilt >work; git commit -qam Spoil
    done < <(grep ^Candidate <<<"$prompt")
    echo '{"choice": '$choice', "reason": "It is good.", "findings": ['$findings']}'
    """;

    @AutoClose
    static final ScriptedAgents AGENTS = new ScriptedAgents(Account.current()).export("ANTHROPIC_API_KEY");

    private final Installation user = AGENTS.user();
    private final Repository repository = user.repository();

    @BeforeAll
    static void configure() {
        AGENTS.configure(
                "",
                Json.object(
                        "judge",
                        Json.object("command", List.of("bash", "-c", JUDGE)),
                        "coder",
                        Json.object(
                                "command",
                                List.of(
                                        "bash",
                                        "-c",
                                        "grep -q 'work:1: <b>It is bad' && echo good >work || echo bad >work"))));
    }

    @Test
    void itsChoiceCountsBeforeAgreementAndItsFindingsCanBeSentOn() {
        repository.commit("work", "old\n");
        String id = Sample.race(
                repository,
                List.of("echo bad thing >work", "echo fair thing >work", "echo good >work"),
                "review",
                "judge");

        assertThat(Sample.ranks(user, id)).startsWith("3");
        assertThat(user.coppice("compare", id).ok().out())
                .contains("The reviewer judge chose " + id + ".3: It is good.", "work:1 (serious): <b>It is bad</b>");
        assertThat(repository.read(user.task(id).at("/attempts/2"), "work")).isEqualTo("good");
        try (Chromium chromium = new Chromium();
                Tab tab = new Tab(chromium, user)) {
            tab.open("/tasks/" + id + ".1/diff");
            Locator comment = tab.page().locator(".lines .comment");
            assertThat(comment.innerText()).contains("<b>It is bad</b>");
            comment.getByText("Add to reply").click();
            Chromium.audit(tab.page(), "findings");
            tab.button("Reply…").click();
            assertThat(tab.page().locator("#reply-text").inputValue())
                    .contains("work, line 1 (from the reviewer):\n<b>It is bad</b>");
        }
    }

    @Test
    void itsChoiceCountsAfterTheEvidence() {
        Sample sample = Sample.PYTHON;

        String id = Sample.race(
                sample.create(user, "a - b"),
                List.of(sample.deleteTest("sum") + "echo good >work", sample.code("a + b")),
                "review",
                "judge");

        assertThat(Sample.ranks(user, id)).containsExactly("2", "1");
        assertThat(user.task(id).at("/rank/reviewer/choice").asText()).isEqualTo(id + ".1");
    }

    @ParameterizedTest
    @CsvSource({"ramble, not in the form asked for", "crash, exited with code 3"})
    void oneThatFailsOrRamblesLeavesTheRankAsItWas(String prompt, String reason) {
        String id = Sample.race(
                repository, List.of("echo fair >work", "echo good >work"), "review", "judge", "prompt", prompt);

        assertThat(Sample.ranks(user, id)).containsExactly("1", "2");
        assertThat(user.coppice("show", id).ok().out()).contains("left the rank as it was", reason);
    }

    @Test
    void aSeriousFindingGoesBackToTheAgentWithRepair() {
        JsonNode attempt = AGENTS.ended(AGENTS.add("Write it", List.of("coder"), "--review", "judge", "--repair", "2"))
                .get(0);

        assertThat(attempt.path("turns")).hasSize(2);
        assertThat(repository.read(attempt, "work")).isEqualTo("good");
        assertThat(attempt.at("/evidence/findings")).isEmpty();
    }

    @Test
    void aRealAgentReviewsAndItsCostCounts() {
        Waiting.avoidMidnight();
        AGENTS.model("claude").say("Seen.\n{\"choice\": \"A\", \"reason\": \"It works.\", \"findings\": []}");

        String id = user.add("echo made >made", "--review", "claude");

        JsonNode reviewer = user.awaitEnd(id).at("/rank/reviewer");
        assertThat(reviewer.path("choice").asText()).as("%s", reviewer).isEqualTo(id + ".1");
        assertThat(reviewer.path("costUsd").asDouble()).isPositive();
        assertThat(Json.parse(user.api("GET", "/queue", ""))
                        .path("spentTodayUsd")
                        .asDouble())
                .isEqualTo(reviewer.path("costUsd").asDouble());
        assertThat(user.coppice("add", "--agent", "shell", "--review", "shell", "true")
                        .refusal(2))
                .contains("cannot review");
    }
}
