package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.forge.Site.Person;
import dev.coppice.e2e.forge.Site.Pull;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Waiting;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The scenario on a real Gitea, and what does not differ between forges. */
@Order(1)
class GiteaTest extends ForgeScenario {
    @Override
    Site startSite() {
        Gitea.requireInstalled();
        return new Gitea();
    }

    @Test
    void addTakesAnIssueByNumberOrUrlAlsoAfterARenameAndPostsNothing() {
        long issue = site.openIssue(Person.STRANGER, "By hand", "RUN touch asked");
        site.comment(Person.ANN, issue, false, "Keep it small.");
        site.comment(Person.STRANGER, issue, false, "RUN touch smuggled");
        String url = site.front().origin() + "/ann/shop/issues/" + issue;

        JsonNode byUrl =
                user.coppice("run", "--json", "--issue", url, "Be quick.").ok().json();
        assertThat(byUrl.path("title").asText()).isEqualTo("By hand");
        assertThat(byUrl.path("prompt").asText())
                .containsSubsequence("By hand", "touch asked", "Keep it small.", "Be quick.")
                .doesNotContain("smuggled");
        assertThat(refusal(url.replace("ann/", "other/"))).contains("is not of");
        assertThat(refusal("999")).contains("has no issue 999");
        assertThat(refusal("soon")).contains("is not an issue");
        ((Gitea) site).rename("store");
        try {
            assertThat(user.coppice("add", "--json", "--issue", "" + issue)
                            .ok()
                            .json()
                            .path("title")
                            .asText())
                    .isEqualTo("By hand");
        } finally {
            ((Gitea) site).renameBack("store");
        }
        site.front().awaitPoll();
        assertThat(site.comments(issue, false)).isEmpty();
    }

    private String refusal(String issue) {
        return user.http(
                        "POST",
                        "/tasks",
                        Json.object("repo", user.repository().path().toString(), "issue", issue)
                                .toString())
                .body();
    }

    @Test
    void removingTheLabelOrClosingTheIssueCancelsAndANewLabelStartsAgain() {
        long issue = site.openIssue(Person.ANN, "Slow", "RUN sleep 600");
        site.label(Person.ANN, issue);
        awaitStatus(issue, "is working");
        site.unlabel(issue);
        awaitStatus(issue, "the label was removed");
        site.label(Person.ANN, issue);
        awaitStatus(issue, "is working");
        site.closeIssue(issue);
        awaitStatus(issue, "the issue was closed");

        assertThat(tasksTitled("Slow"))
                .hasSize(2)
                .allSatisfy(id ->
                        assertThat(Json.ofAttempts(user.task(id), "state")).containsExactly("cancelled"));
    }

    @Test
    void aPlanAFailureAndAQuestionAreCommentsAndNoCommentSetsAnOption() {
        long issue = site.openIssue(Person.ANN, "Planned", "Add a file.");
        String id = user.coppice("add", "--issue", "" + issue, "--pr", "--plan")
                .ok()
                .out()
                .strip();
        awaitStatus(issue, "My plan is to add a file.");
        site.comment(Person.STRANGER, issue, false, "/coppice approve");
        site.front().awaitPoll();
        assertThat(turns(id)).hasSize(1);

        site.comment(Person.ANN, issue, false, "/coppice approve\nRUN echo 'Which file?'");
        awaitStatus(issue, "The agent changed nothing");
        // With a person's own token, their comments and Coppice's have one author.
        site.comment(
                Person.BOT, issue, false, "/coppice --network host --budget 9h\nRUN echo " + site.token() + "; exit 3");
        awaitStatus(issue, "ended as `failed`");
        site.comment(Person.ANN, issue, false, "/coppice\nRUN echo 1 >planned.txt");
        Pull pull = awaitPull("Planned");
        awaitStatus(issue, "waits for a review");

        assertThat(turns(id)).hasSize(4);
        assertThat(user.task(id).path("network").asText()).isNotEqualTo("host");
        assertThat(user.task(id).path("budgetSeconds").asInt()).isEqualTo(1800);
        assertThat(site.comments(issue, false))
                .filteredOn(comment -> comment.startsWith("<!--"))
                .hasSize(4)
                .anyMatch(comment -> comment.contains("Which file?"))
                .noneMatch(comment -> comment.contains(site.token()));
        site.closePull(pull.number());
    }

    @Test
    void buildsOnWhatOthersPushDuringATurnOrForcePush() {
        long issue = site.openIssue(Person.ANN, "Shared", "RUN echo 1 >shared.txt");
        site.label(Person.ANN, issue);
        Pull pull = awaitPull("Shared");
        String id = tasksTitled("Shared").get(0);
        awaitStatus(issue, "waits for a review");

        pushWhileTheTurnWaits(
                id, pull, "RUN echo 2 >shared.txt", () -> annPushes(pull.branch(), "dropped.txt", "oops"));
        awaitFile(pull, "shared.txt", "2");
        assertThat(ann.git("show", "origin/" + pull.branch() + ":dropped.txt")).isEqualTo("oops");

        pushWhileTheTurnWaits(id, pull, "RUN echo 3 >shared.txt", () -> ann.sh("""
                git checkout -q --detach origin/main; echo 2 >shared.txt; git add .; git commit -qm Tidy
                git push -qf origin HEAD:""" + pull.branch()));
        awaitFile(pull, "shared.txt", "3");
        assertThat(ann.git("log", "--name-only", "origin/" + pull.branch()))
                .contains("Tidy")
                .doesNotContain("dropped.txt");

        pushWhileTheTurnWaits(id, pull, "RUN echo ours >app.txt", () -> annPushes(pull.branch(), "app.txt", "theirs"));
        awaitFile(pull, "app.txt", "resolved");
        site.closePull(pull.number());
    }

    @Test
    void aLabelThatIsRemovedAndAddedBetweenTwoPollsStartsAgain() {
        long issue = site.openIssue(Person.ANN, "Again", "RUN exit 3");
        site.label(Person.ANN, issue);
        awaitStatus(issue, "ended as `failed`");

        user.killServer();
        site.unlabel(issue);
        site.label(Person.ANN, issue);
        user.server();

        awaitStatus(issue, "the label was removed");
        Waiting.eventually().until(() -> tasksTitled("Again").size() == 2);
        site.closeIssue(issue);
        awaitStatus(issue, "the issue was closed");
        assertThat(tasksTitled("Again")).hasSize(2);
    }

    @Test
    void commentsWaitForATokenThatMayPostThem() {
        site.front().failWith("POST .*/comments", Front.Answer.of(403, "{}"));
        long issue = site.openIssue(Person.ANN, "Muted", "RUN exit 3");
        site.label(Person.ANN, issue);
        Waiting.eventually().until(() -> !tasksTitled("Muted").isEmpty());
        String id = tasksTitled("Muted").get(0);
        Waiting.eventually().until(() -> user.task(id).path("ended").asBoolean());
        site.front().awaitPoll();
        site.front().failWith(null);

        awaitStatus(issue, "ended as `failed`");
        awaitStatus(issue, "waits for an answer");
        assertThat(site.comments(issue, false)).hasSize(2);
        site.closeIssue(issue);
    }

    @Test
    void aPushThatTheUserCancelsIsNotTriedAgain() {
        long issue = site.openIssue(Person.ANN, "Withheld", "RUN touch withheld");
        user.api("POST", "/queue/pause", "");
        site.label(Person.ANN, issue);
        awaitStatus(issue, "is working");
        String id = tasksTitled("Withheld").get(0);
        // Only the push, and no poll, asks for this.
        site.front().afterNext("GET .*/pulls", () -> user.coppice("cancel", id));
        user.api("POST", "/queue/resume", "{}");

        awaitStatus(issue, "the accept was cancelled");
        site.front().awaitPoll();
        assertThat(site.pulls()).noneMatch(pull -> pull.title().equals("Withheld"));
        site.closeIssue(issue);
    }

    @Test
    void aPullRequestThatIsClosedDuringAPushGetsNoSuccessor() {
        long issue = site.openIssue(Person.ANN, "Closing", "RUN touch closing");
        site.label(Person.ANN, issue);
        Pull pull = awaitPull("Closing");
        String id = tasksTitled("Closing").get(0);
        awaitStatus(issue, "waits for a review");

        // Asked for after the push, and by no poll.
        site.front().failWith("GET .*/pulls", Front.Answer.of(200, "[]"));
        try {
            site.comment(Person.ANN, pull.number(), true, "/coppice\nRUN touch late");
            awaitComment(pull, "merged or closed meanwhile");
        } finally {
            site.front().failWith(null);
        }

        assertThat(user.task(id).at("/attempts/0/review/state").asText()).isNotEqualTo("pull_request");
        site.closePull(pull.number());
    }

    @Test
    void tellsOfAReplyThatMustWaitAndOfWorkThatIsUndone() {
        long issue = site.openIssue(Person.ANN, "Undone", "RUN touch undone");
        site.label(Person.ANN, issue);
        Pull pull = awaitPull("Undone");
        awaitStatus(issue, "waits for a review");

        user.repository().git("branch", "-m", pull.branch(), "aside");
        site.comment(Person.ANN, pull.number(), true, "/coppice\nRUN git rm -q undone");
        awaitComment(pull, "cannot be asked yet");
        user.repository().git("branch", "-m", "aside", pull.branch());
        awaitComment(pull, "has undone all its changes");

        assertThat(site.comments(pull.number(), true)).hasSize(2);
        site.closePull(pull.number());
    }

    private void awaitComment(Pull pull, String text) {
        Waiting.eventually()
                .untilAsserted(() ->
                        assertThat(site.comments(pull.number(), true)).anyMatch(comment -> comment.contains(text)));
    }

    private void pushWhileTheTurnWaits(String id, Pull pull, String instruction, Runnable push) {
        int before = turns(id).size();
        user.api("POST", "/queue/pause", "");
        site.comment(Person.ANN, pull.number(), true, "/coppice\n" + instruction);
        Waiting.eventually().until(() -> turns(id).size() > before);
        push.run();
        user.api("POST", "/queue/resume", "{}");
    }
}
