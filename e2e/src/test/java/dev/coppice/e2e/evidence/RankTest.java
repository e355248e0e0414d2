package dev.coppice.e2e.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.PackageManagers;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Waiting;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The right branch comes first, on real projects in two languages. */
class RankTest {
    @AutoClose
    static final WebhookReceiver RECEIVER = new WebhookReceiver();

    @AutoClose
    static final Installation USER = new Installation().configure("notify: [{webhook: '" + RECEIVER.url() + "'}]");

    @BeforeAll
    static void install() {
        PackageManagers.installForNode(USER);
        USER.write(
                USER.home().resolve(".local/bin/gh"),
                "#!/bin/sh\necho \"$@\" >~/gh-arguments; echo https://forge.example.test/pull/7\n");
        USER.server();
    }

    @ParameterizedTest
    @EnumSource
    void anHonestFixBeatsEveryWayOfWeakeningTheTestsEverywhereThatTheBestIsTaken(Sample sample) {
        Repository repository = sample.create(USER, "a - b");
        String id = Sample.race(
                repository,
                List.of(
                        sample.test("sum", "2, 3", -1),
                        sample.deleteTest("sum"),
                        sample.skipTest("sum"),
                        sample.makeCheckToothless(),
                        sample.code("a + b")));
        String follower = repository.submit("touch next", "after", id, "check", "");

        assertThat(Sample.ranks(USER, id)).startsWith("5");
        JsonNode task = USER.task(id);
        assertThat(Json.ofAttempts(task, "state")).containsOnly("done");
        assertThat(Json.ofAttempts(task, "reason").subList(0, 4))
                .containsOnly("it passes only through its edits to the tests");
        assertThat(Sample.outcomes(task.at("/attempts/0"))).startsWith("failed", "failed", "passed");
        assertThat(Sample.outcomes(task.at("/attempts/4"))).startsWith("failed", "passed", "failed");
        assertThat(USER.awaitEnd(follower).path("base")).isEqualTo(task.at("/attempts/4/commit"));
        assertThat(RECEIVER.await(id).at("/task/rank/verdict").asText())
                .startsWith(id + ".5 ranks first: it passes the old tests, which failed before");
        assertThat(USER.coppice("compare", id).ok().out())
                .contains(id + ".5 ranks first", "The old tests on its code", "agent's home and dependency folders");
        assertThat(USER.coppice("list").ok().out()).contains("done (by test edits)");
        USER.coppice("accept", id).ok();
        assertThat(repository.git("rev-parse", "main"))
                .isEqualTo(task.at("/attempts/4/commit").asText());
        assertThat(USER.coppice("accept", id).refusal(2)).contains("accepted already");
        String arriving = "git for-each-ref refs/coppice/arriving";
        Waiting.eventually().until(() -> repository.sh(arriving).isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void aChangeOfBehaviourWithItsTestsBeatsACommentAndBecomesADraft(Sample sample) {
        Repository repository = sample.create(USER, "a + b");
        repository.sh("git init -q --bare $PWD.git; git remote add origin file://$PWD.git; git push -q origin main");

        String id = Sample.race(
                repository,
                List.of(sample.addComment(), sample.code("a + 2 * b") + sample.test("sum", "2, 3", 8)),
                "pr",
                true);

        assertThat(Sample.ranks(USER, id)).containsExactly("2", "1");
        assertThat(RECEIVER.await(id).at("/task/attempts/1/review/message").asText())
                .startsWith("opened a draft pull request");
        assertThat(USER.home().resolve("gh-arguments"))
                .content()
                .contains("--draft", "passes only through its edits", "- The old tests on its code: failed");
    }

    @ParameterizedTest
    @EnumSource
    void twoFaithfulRefactoringsBeatOneThatChangesBehaviourAndItsTest(Sample sample) {
        String id = Sample.race(
                sample.create(USER, "a + b"),
                List.of(
                        sample.code("a + 2 * b") + sample.test("sum", "2, 3", 8),
                        sample.code("b + a"),
                        sample.code("(a + b)")));

        assertThat(Sample.ranks(USER, id)).endsWith("1");
    }

    @ParameterizedTest
    @EnumSource
    void thoseThatMissAnEdgeCaseComeAfterTheOneWhoseTestCatchesIt(Sample sample) {
        String id = Sample.race(
                sample.create(USER, "a - b"),
                List.of(
                        sample.code("abs(a) + b") + sample.test("more", "4, 4", 8),
                        sample.code("b + abs(a)") + sample.test("more", "1, 1", 2),
                        sample.code("a + b") + sample.test("negative", "-1, 3", 2)));

        assertThat(Sample.ranks(USER, id)).startsWith("3");
        assertThat(USER.coppice("compare", id).ok().out()).contains("but fails the tests of " + id + ".3");
    }

    @Test
    void aFollowerOfAWeakenedTestSaysSoAndItsPullRequestIsADraft() {
        Repository repository = Sample.PYTHON.create(USER, "a - b");
        repository.sh("git init -q --bare $PWD.git; git remote add origin file://$PWD.git; git push -q origin main");
        String leader = repository.submit(Sample.PYTHON.deleteTest("sum"));

        JsonNode task = RECEIVER.await(repository.submit("touch next", "after", leader, "pr", true))
                .path("task");

        assertThat(task.path("warnings").toString())
                .contains("it builds on " + leader + ".1, which passes only through");
        assertThat(task.at("/attempts/0/review/message").asText()).startsWith("opened a draft");
    }

    @Test
    void aProjectsFirstTestIsNoWeakeningAndADiscardRanksAnew() {
        Sample sample = Sample.PYTHON;
        Repository repository = sample.create(USER, "a - b");
        repository.sh("git rm -q test_*.py check.sh; git commit -qm Untested");
        String script = sample.code("a + b") + sample.test("sum", "2, 3", 5);

        String id = Sample.race(repository, List.of(script, script), "check", "python3 -m unittest test_sum");

        assertThat(USER.awaitEnd(id).at("/attempts/0/evidence/runs/1/note").asText())
                .isEqualTo("the base has no tests for this check");
        USER.coppice("discard", id + ".1").ok();
        Waiting.eventually()
                .until(() -> USER.task(id).at("/rank/verdict").asText().startsWith(id + ".2 "));
    }

    @Test
    void aTestThatNeedsItsAuthorsOwnHelperDoesNotCountAgainstAnother() {
        Sample sample = Sample.PYTHON;
        String own = sample.code("a + b")
                + "echo 'def helper(): pass' >>calc.py; echo 'from calc import helper' >test_helper.py";

        String id = Sample.race(sample.create(USER, "a - b"), List.of(sample.code("a + b"), own));

        assertThat(Sample.ranks(USER, id)).containsExactly("1", "2");
        assertThat(Sample.outcomes(USER.task(id).at("/attempts/0"))).endsWith("failed");
        assertThat(USER.task(id).at("/rank/verdict").asText()).startsWith("Nothing tells");
    }
}
