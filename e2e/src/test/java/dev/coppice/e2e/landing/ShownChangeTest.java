package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The target gains exactly the change that the diff showed, or nothing changes. */
@Order(1)
class ShownChangeTest {
    private static final String HASTY = "sed -i s/timeout=30/timeout=0/ config; echo on >debug";
    private static final String MENDED = "sed -i 's/timeout=0/timeout=30/; s/retries=1/retries=3/' config; rm debug";

    @AutoClose
    static final Installation USER = new Installation();

    private final Project project = Project.of(USER);

    @ParameterizedTest
    @ValueSource(strings = {"merge", "squash", "rebase"})
    void aReplyLandsFromWhatLastLanded(String first) {
        String id = project.run(HASTY);
        project.sh("echo 1 >other; git add .; git commit -qm Other");
        project.accept(id, "strategy", first);

        for (String next : List.of("squash", "rebase", "merge")) {
            project.reply(id, MENDED + "; echo " + next + " >>log");
            assertThat(project.shown(id)).containsExactly("config", "debug", "log");
            assertThat(project.compared(id).at("/change/partlyLanded").asBoolean())
                    .isTrue();
            project.accept(id, "strategy", next);
            assertThat(project.files("main"))
                    .containsEntry("config", "timeout=30 retries=3")
                    .containsOnlyKeys("README.md", "config", "log", "other");

            project.reply(id, HASTY);
            project.accept(id, "strategy", next);
            assertThat(project.files("main")).containsKey("debug");
        }
        assertThat(project.files("main")).containsEntry("log", "squash rebase merge");
        assertThat(project.attempt(id).path("landings")).hasSize(7);
    }

    @Test
    void aReplyThatUndoesEverythingUndoesTheLanding() {
        String id = project.run("echo on >debug");
        project.accept(id, "strategy", "squash");
        project.reply(id, "rm debug");

        assertThat(project.compared(id).at("/merge/state").asText()).isEqualTo("clean");
        project.accept(id, "strategy", "squash");

        assertThat(project.files("main")).doesNotContainKey("debug");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git merge -q --squash $branch; git commit -qm 'By hand'",
                "git cherry-pick $branch; git commit -q --amend -m Reworded",
                "git cherry-pick $branch; echo off >debug; git commit -qam Off; echo on >debug; echo more >>README.md; git commit -qam On"
            })
    void workThatLandedWithoutCoppiceCounts(String landing) {
        String id = project.run(HASTY);
        project.sh("branch=" + project.attempt(id).path("branch").asText() + "; " + landing);
        assertThat(project.compared(id).at("/merge/state").asText()).isEqualTo("merged");
        project.reply(id, MENDED);

        project.accept(id);

        assertThat(project.files("main"))
                .containsEntry("config", "timeout=30 retries=3")
                .doesNotContainKey("debug");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo 1 >extra; git add .; git commit -q --amend --no-edit; sed -i s/^$/edited/ config; git commit -qam Near",
                "echo fixed >debug; git commit -qa --amend -m Reworded"
            })
    void aLandingThatWasRewrittenStillCounts(String rewrite) {
        String id = project.run(HASTY + "; echo notes >scratch");
        project.accept(id, "strategy", "squash");
        project.sh(rewrite);
        project.reply(id, "rm scratch; echo 1 >more");

        assertThat(project.shown(id)).containsExactly("more", "scratch");
        project.accept(id, "strategy", "squash");

        assertThat(project.files("main")).containsKey("more").doesNotContainKey("scratch");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "rebase"})
    void aPartOfALandingDoesNotPassForAllOfIt(String strategy) {
        project.sh("git branch release; if [ %s = rebase ]; then echo 0 >other; git add .; git commit -qm Other; fi"
                .formatted(strategy));
        String id = project.run("""
                export GIT_AUTHOR_DATE='2020-01-01 12:00'
                echo 1 >one; echo on >debug; git add .; git commit -qm Step; echo 2 >two; git add .; git commit -qm Step
                echo 3 >three; rm debug; git add .; git commit -qm Step""");
        project.accept(id, "strategy", strategy);
        project.sh("git switch -q release; git cherry-pick main~1; git switch -q main; git reset -q --hard HEAD~1");

        project.accept(id, "strategy", strategy);
        project.accept(id, "into", "release", "strategy", "squash");

        assertThat(project.files("main")).containsKeys("one", "two", "three").doesNotContainKey("debug");
        assertThat(project.files("release")).containsOnlyKeys("README.md", "config", "one", "two", "three");
    }

    @Test
    void whatTheUserAmendsOutOfALandedBranchLeavesTheTargetToo() {
        String id = project.run(HASTY);
        project.accept(id, "strategy", "squash");
        project.sh("git switch -q " + project.attempt(id).path("branch").asText()
                + "; git rm -q debug; git commit -q --amend --no-edit; git switch -q main");

        assertThat(project.shown(id)).containsExactly("debug");
        project.accept(id);

        assertThat(project.files("main"))
                .containsOnlyKeys("README.md", "config")
                .containsEntry("config", "timeout=0 retries=1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "squash"})
    void onlyTheLandingThatWasRevertedLandsAgain(String strategy) {
        String id = project.run("echo 1 >one");
        project.accept(id, "strategy", strategy);
        project.reply(id, "echo 2 >two");
        project.accept(id, "strategy", strategy);
        project.reply(id, "echo 3 >three");
        project.accept(id, "strategy", strategy);
        project.sh("git revert --no-edit HEAD~2; git rm -q three; git commit -qm Unwanted");

        assertThat(project.shown(id)).containsExactly("one");
        project.accept(id, "strategy", strategy);

        assertThat(project.files("main")).containsOnlyKeys("README.md", "config", "one", "two");
        assertThat(project.accept(id)).contains("already has");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "rebase"})
    void anUncommittedFileThatTheAgentRemovedIsInNoCommitThatLands(String strategy) {
        project.sh("echo private >notes.txt");
        String id = project.run("rm notes.txt; echo 1 >one", "dirty", true);
        project.sh("rm notes.txt");

        project.accept(id, "strategy", strategy);
        project.reply(id, "echo 2 >two");
        project.accept(id, "strategy", strategy);

        assertThat(project.sh("git rev-list --objects main"))
                .contains("one", "two")
                .doesNotContain("notes.txt");
    }

    @Test
    void aFileThatMustNotBeMergedConflicts() {
        project.sh("echo 'config -merge' >.gitattributes; git add .; git commit -qm Attributes");
        String id = project.run(HASTY);
        project.sh("sed -i s/retries=1/retries=2/ config; git commit -qam Mine");

        assertThat(project.refused(id)).contains("conflicts with it in config");
    }

    @Test
    void theUsersEditsOfLandedLinesStay() {
        String id = project.run(HASTY);
        project.accept(id, "strategy", "squash");
        project.sh("sed -i s/timeout=0/timeout=5/ config; git rm -q debug; git commit -qam Mend");
        project.reply(id, "echo 1 >more");

        assertThat(project.shown(id)).containsExactly("more");
        project.accept(id, "strategy", "squash");

        assertThat(project.files("main"))
                .containsEntry("config", "timeout=5 retries=1")
                .containsOnlyKeys("README.md", "config", "more");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "squash"})
    void workThatWasRevertedLandsWholeAgain(String strategy) {
        String id = project.run("echo 1 >one");
        project.accept(id, "strategy", strategy);
        project.sh("git revert --no-edit HEAD");
        project.reply(id, "echo 2 >two");

        assertThat(project.shown(id)).containsExactly("one", "two");
        project.accept(id, "strategy", strategy);

        assertThat(project.files("main")).containsKeys("one", "two");
    }

    @Test
    void aFollowerBringsAndShowsWhatItFollowsUnlessThatHasLanded() {
        String leader = project.run(HASTY);
        String mender = project.run(MENDED, "after", leader);
        String other = project.run("echo 1 >one", "after", leader);
        assertThat(project.shown(other)).containsExactly("config", "debug", "one");
        assertThat(project.compared(other).at("/change/includes/first/0").asText())
                .isEqualTo("the work of task " + leader.replace(".1", ""));

        assertThat(project.accept(other, "strategy", "squash")).contains("with the work of task");
        assertThat(project.accept(leader, "strategy", "squash")).contains("already has");
        project.accept(mender, "strategy", "squash");

        assertThat(project.files("main"))
                .containsEntry("config", "timeout=30 retries=3")
                .containsOnlyKeys("README.md", "config", "one");
        assertThat(project.accept(leader)).contains("already has");
    }

    @Test
    void uncommittedWorkIsShownAndLandsButNotTheCommitsUnderIt() {
        project.sh("echo key >secret.env; git add .; git commit -qm Oops; echo draft >draft");
        String id = project.run("echo 1 >one", "dirty", true);
        project.sh("git reset -q --hard HEAD~1; rm draft");

        assertThat(project.shown(id)).containsExactly("draft", "one");
        assertThat(USER.coppice("compare", id).ok().out()).contains("It includes your uncommitted work");
        project.accept(id);

        assertThat(project.files("main")).containsOnlyKeys("README.md", "config", "draft", "one");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "squash", "rebase"})
    void aCommitThatWasDroppedStaysOutOfTheFilesAndTheHistory(String strategy) {
        project.sh("echo key >secret.env; git add .; git commit -qm Oops");
        String id = project.run("echo 1 >one; git add .; git commit -qm One; echo 2 >two");
        project.sh("git reset -q --hard HEAD~1");

        assertThat(project.shown(id)).containsExactly("one", "two");
        project.accept(id, "strategy", strategy);

        assertThat(project.files("main")).containsOnlyKeys("README.md", "config", "one", "two");
        assertThat(project.sh("git rev-list --objects main")).doesNotContain("secret.env");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDroppedCommitStaysOutAfterAMergeToo(boolean handedOver) {
        project.sh("echo key >secret.env; git add .; git commit -qm Oops");
        String id = project.run("echo agent >README.md");
        project.sh("git reset -q --hard HEAD~1; echo user >README.md; git commit -qam Mine");
        assertThat(project.refused(id)).startsWith("conflict");

        if (handedOver) {
            project.resolve(id, "echo both >README.md");
        } else {
            project.reply(id, "git merge main; echo both >README.md; git commit -qam Resolve");
        }

        assertThat(project.shown(id)).containsExactly("README.md");
        project.accept(id);
        assertThat(project.files("main")).containsEntry("README.md", "both");
        assertThat(project.sh("git rev-list --objects main")).doesNotContain("secret.env");
    }

    @Test
    void theAgentMeetsOnlyTheConflictsOfTheLanding() {
        String id = project.run(HASTY);
        project.accept(id, "strategy", "squash");
        project.sh("echo user >README.md; git commit -qam Mine");
        project.reply(id, "sed -i s/timeout=0/timeout=9/ config; rm debug; echo agent >README.md");
        assertThat(project.refused(id)).contains("conflicts with it in README.md;");

        project.resolve(id, "echo both >README.md");
        project.accept(id);

        assertThat(project.files("main"))
                .containsEntry("config", "timeout=9 retries=1")
                .containsEntry("README.md", "both")
                .doesNotContainKey("debug");
    }

    @Test
    void landsOnlyTheCommitThatWasNamed() {
        String id = project.run("echo 1 >one");
        JsonNode diff = USER.coppice("diff", "--json", id).ok().json();
        String seen = diff.path("commit").asText();
        String newer = project.reply(id, "rm config").path("commit").asText();

        assertThat(USER.coppice("accept", id, "--commit", seen).refusal(1)).contains("newer commit");
        assertThat(USER.coppice("accept", id, "--commit", "main").refusal(2)).contains("not a commit id");
        assertThat(USER.coppice("accept", id, "--commit", newer, "--from", seen).refusal(1))
                .contains("another change");
        assertThat(USER.api(
                        "GET",
                        "/tasks/" + id + "/diff?from=" + diff.path("from").asText() + "&commit=" + seen,
                        ""))
                .isEqualTo(diff.path("patch").asText());

        USER.coppice("accept", id, "--commit", newer.substring(0, 7)).ok();
        assertThat(project.sh("git rev-parse main")).isEqualTo(newer);
    }

    @Test
    void theUsersCommitsOnTheBranchAreShownBeforeTheyLand() {
        String id = project.run("echo 1 >one");
        project.sh("git switch -q " + project.attempt(id).path("branch").asText()
                + "; echo mine >mine; git add .; git commit -qm Mine; git branch backup; git switch -q main");
        assertThat(project.shown(id)).containsExactly("mine", "one");

        project.reply(id, "echo 2 >two");

        assertThat(project.shown(id)).containsExactly("mine", "one", "two");
        project.accept(id, "strategy", "squash");
        assertThat(project.files("main")).containsKeys("mine", "one", "two");
    }

    private String conflictingWithRelease() {
        project.sh("""
                git switch -qc release; sed -i s/retries=1/retries=9/ config; echo 1 >release-only
                git add .; git commit -qm Release; git switch -q main; echo 1 >main-only; git add .; git commit -qm Main""");
        String id = project.run("sed -i s/retries=1/retries=2/ config; echo 1 >one");
        assertThat(project.refused(id, "into", "release")).startsWith("conflict");
        return id;
    }

    @Test
    void theTargetIsRememberedThroughAConflict() {
        String id = conflictingWithRelease();
        String main = project.sh("git rev-parse main");

        assertThat(project.resolve(id, "git checkout --ours config")
                        .path("target")
                        .asText())
                .isEqualTo("release");
        assertThat(project.accept(id)).contains("into release");
        assertThat(project.accept(id)).contains("release already has");

        assertThat(project.sh("git rev-parse main")).isEqualTo(main);
        assertThat(project.files("release")).containsOnlyKeys("README.md", "config", "one", "release-only");
    }

    @Test
    void whatWasMergedOfOneTargetNeverReachesAnother() {
        String id = conflictingWithRelease();
        project.reply(id, "git merge release; git checkout --theirs config; git commit -qam Resolve");

        assertThat(USER.coppice("diff", id, "--into", "main").ok().out())
                .contains("b/one")
                .doesNotContain("release-only");
        project.accept(id, "into", "main");

        assertThat(project.files("main")).containsOnlyKeys("README.md", "config", "main-only", "one");
        assertThat(project.sh("git log --format=%s main")).doesNotContain("Release");
    }

    @Test
    void aTurnThatMergesNothingHasResolvedNothing() {
        USER.configure("agents: {idle: {command: [bash, -c, 'echo $RANDOM$RANDOM >README.md']}}");
        String id = project.run("Change it", "agents", List.of("idle"));
        project.sh("echo user >README.md; git commit -qam Mine");

        USER.coppice("accept", id, "--resolve").ok();

        JsonNode attempt = USER.awaitEnd(id).at("/attempts/0");
        assertThat(attempt.path("state").asText()).isEqualTo("failed");
        assertThat(attempt.path("reason").asText()).contains("did not merge");
        assertThat(project.refused(id)).startsWith("conflict");
    }

    @Test
    void aRebaseIsLinearAfterAConflictWasResolved() {
        String id = project.run("echo agent >README.md");
        project.sh("echo user >README.md; git commit -qam Mine");
        project.resolve(id, "echo both >README.md");
        project.reply(id, "echo 1 >one; git add .; git commit -qm One");

        project.accept(id, "strategy", "rebase");

        assertThat(project.sh("git log --format=%s main")).isEqualTo("One\necho agent >README.md\nMine\nBegin");
        assertThat(project.files("main")).containsEntry("README.md", "both");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "squash"})
    void whatIsShownFollowsFromGit(String strategy) {
        project.sh("git branch staging");
        String id = project.run("echo 1 >one");
        project.accept(id, "into", "staging", "strategy", strategy);
        assertThat(project.compared(id).at("/merge/state").asText()).isEqualTo("clean");
        assertThat(project.accept(id, "strategy", strategy)).contains("into main");
        assertThat(project.compared(id).at("/merge/state").asText()).isEqualTo("merged");
        assertThat(project.shown(id)).containsExactly("one");

        project.sh("git reset -q --hard HEAD~1");

        assertThat(USER.coppice("compare", id).ok().out()).contains("clean into main", "no longer has");
        project.accept(id, "strategy", strategy);
        JsonNode landings = project.reply(id, "echo 2 >two").path("landings");
        assertThat(Json.items(landings).map(landing -> landing.path("target").asText()))
                .containsExactly("staging", "main", "main");
    }

    @Test
    void workThatCameBackThroughOneTargetStillLandsWholeOnAnother() {
        project.sh("git branch staging");
        String id = project.run("echo 1 >one");
        project.accept(id, "into", "staging", "strategy", "squash");
        project.sh("git switch -q staging; echo 1 >staged; git add .; git commit -qm Staged; git switch -q main");
        project.reply(id, "git merge staging; echo 2 >two");

        assertThat(project.shown(id)).containsExactly("two");
        project.accept(id, "into", "main");

        assertThat(project.files("main")).containsOnlyKeys("README.md", "config", "one", "two");
    }
}
