package dev.coppice.e2e.attempts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Replies, repairs and plans, with the shell agent. */
class FollowUpTest {
    private static Installation user;
    private static Repository repository;

    @BeforeAll
    static void install() {
        user = new Installation();
        repository = user.repository();
        repository.commit(".gitignore", "ignored\n");
    }

    @AfterAll
    static void remove() {
        user.close();
    }

    private static JsonNode reply(JsonNode attempt, String... arguments) {
        String id = attempt.path("id").asText();
        user.coppice(Stream.concat(Stream.of("reply", id), Stream.of(arguments)).toArray(String[]::new))
                .ok();
        return user.awaitEnd(id).at("/attempts/0");
    }

    @Test
    void aReplyGoesOnInTheSameWorktreeAndHomeAfterAnyEnding() {
        JsonNode first = user.run(
                "echo 1 >one; echo kept >ignored; echo noted >~/note; exit 1",
                "--setup",
                "echo ran >>~/setups; echo s >from-setup",
                "--check",
                "echo c >from-check; echo c >>one");
        assertThat(first.path("state").asText()).isEqualTo("failed");

        JsonNode second = reply(first, "cat one ignored ~/note ~/setups >two");
        JsonNode third = reply(second, "test ! -e from-check && cat one from-setup >three");

        assertThat(third.path("state").asText()).isEqualTo("done");
        assertThat(third.path("branch")).isEqualTo(first.path("branch"));
        assertThat(repository.read(third, "two")).isEqualTo("1\nkept\nnoted\nran");
        assertThat(repository.read(third, "three")).isEqualTo("1\ns");
        assertThat(repository.files(third)).containsExactly(".gitignore", "README.md", "one", "three", "two");
        assertThat(repository.git("rev-parse", third.path("branch").asText() + "~2"))
                .isEqualTo(first.path("commit").asText());
    }

    @Test
    void aReplyBuildsOnTheUsersCommitsAndNeverMovesACheckedOutBranch() {
        JsonNode first = user.run("echo 1 >one");
        Repository checkout = new Repository(user, user.home().resolve("review"));
        repository.git(
                "worktree",
                "add",
                "-q",
                checkout.path().toString(),
                first.path("branch").asText());
        String mine = checkout.commit("mine", "by hand\n");

        JsonNode second = reply(first, "cp mine copy");

        assertThat(repository.read(second, "copy")).isEqualTo("by hand");
        assertThat(second.path("branch").asText())
                .isEqualTo(first.path("branch").asText() + "-2");
        assertThat(checkout.git("rev-parse", "HEAD")).isEqualTo(mine);
        assertThat(checkout.git("status", "--porcelain")).isEmpty();
    }

    @Test
    void aCommitMadeOnTheBranchWhileTheReplyRunsIsKept() {
        JsonNode first = user.run("echo 1 >one");
        String branch = first.path("branch").asText();
        user.coppice("reply", first.path("id").asText(), ScriptPause.HOLD + "; echo 2 >two")
                .ok();
        new ScriptPause(user).await(1);
        String mine = repository.git("commit-tree", "-p", branch, "-m", "Mine", branch + "^{tree}");
        repository.git("branch", "-f", branch, mine);
        new ScriptPause(user).release(1);

        JsonNode second = user.awaitEnd(first.path("id").asText()).at("/attempts/0");

        assertThat(repository.git("rev-parse", branch)).isEqualTo(mine);
        assertThat(repository.read(second, "two")).isEqualTo("2");
    }

    @Test
    void aReplyBringsBackABranchThatWasDeleted() {
        JsonNode first = user.run("echo 1 >one");
        repository.git("branch", "-D", first.path("branch").asText());

        assertThat(repository.read(reply(first, "true"), "one")).isEqualTo("1");
    }

    @Test
    void aFailedCheckGoesBackToTheAgentUpToTheLimit() {
        String script = "echo \"try: $COPPICE_CHECK_OUTPUT\" >>tries";
        String check = "n=$(wc -l <tries); echo only $n; [ $n -ge 3 ]";

        JsonNode repaired = user.run(script, "--check", check, "--repair", "5");
        JsonNode unrepaired = user.run(script, "--check", check, "--repair", "1");

        assertThat(repaired.path("state").asText()).isEqualTo("done");
        assertThat(repository.read(repaired, "tries")).isEqualTo("try: \ntry: only 1\ntry: only 2");
        assertThat(unrepaired.path("state").asText()).isEqualTo("check_failed");
        assertThat(unrepaired.path("turn").asInt()).isEqualTo(2);
    }

    @Test
    void aPlanChangesNothingUntilItIsApproved() {
        JsonNode planned = user.coppice("run", "--json", "--agent", "shell", "--plan", "echo first plan; touch first")
                .ok()
                .json()
                .at("/attempts/0");
        assertThat(planned.path("state").asText()).isEqualTo("planned");
        assertThat(planned.path("finalMessage").asText()).isEqualTo("first plan");

        JsonNode amended = reply(planned, "echo second plan; echo x >>second");
        assertThat(amended.path("state").asText()).isEqualTo("planned");
        assertThat(amended.path("finalMessage").asText()).isEqualTo("second plan");
        assertThat(amended.path("branch").isNull()).isTrue();

        JsonNode done = reply(amended, "--approve");
        assertThat(repository.files(done)).containsExactly(".gitignore", "README.md", "second");
        assertThat(repository.read(done, "second")).isEqualTo("x");
        assertThat(user.coppice("reply", done.path("id").asText(), "--approve").refusal(2))
                .contains("no plan");
    }

    @Test
    void aSilentAgentIsEndedWithItsWorkKept() {
        // The sandbox's start counts as silence, and takes seconds on a loaded machine.
        JsonNode attempt = user.run("echo 1 >one; sleep 600", "--stall", "10s");

        assertThat(attempt.path("state").asText()).isEqualTo("timed_out");
        assertThat(attempt.path("reason").asText()).contains("stalled");
        assertThat(repository.read(attempt, "one")).isEqualTo("1");
    }

    @Test
    void repliesToARunningAttemptBecomeItsNextTurn() {
        String id = user.add("echo 1 >one; " + ScriptPause.HOLD);
        new ScriptPause(user).await(1);

        assertThat(user.coppice("reply", id, "cp one two").ok().err()).contains("Kept");
        user.coppice("reply", id, "cp two three").ok();
        assertThat(user.coppice("show", id).ok().out()).contains("cp two three");
        user.killServer();
        new ScriptPause(user).release(1);
        user.coppice("wait", id).ok();

        JsonNode attempt = user.task(id).at("/attempts/0");
        assertThat(attempt.path("turn").asInt()).isEqualTo(2);
        assertThat(attempt.at("/turns/0/nextReply").isNull()).isTrue();
        assertThat(repository.changed(attempt)).containsExactlyInAnyOrder("one", "two", "three");
    }

    @Test
    void aCancelKeepsAWaitingReplyFromRunningAndStillShowsIt() {
        String id = user.add("echo 1 >one; " + ScriptPause.HOLD);
        new ScriptPause(user).await(1);
        user.coppice("reply", id, "cp one two").ok();

        user.coppice("cancel", id).ok();

        assertThat(repository.changed(user.awaitEnd(id).at("/attempts/0"))).containsExactly("one");
        assertThat(user.coppice("show", id).out()).containsPattern("not run +cp one two");
    }

    @Test
    void anOpenedWorktreeFollowsTheBranchUnlessThatWouldTouchTheUsersFiles() {
        JsonNode first = user.run("echo 1 >one; echo .env >.gitignore");
        String id = first.path("id").asText();
        Repository opened =
                new Repository(user, Path.of(user.coppice("open", id).ok().out().strip()));
        opened.write(".env", "mine");

        user.coppice("reply", id, "echo 2 >two").ok();
        JsonNode second = user.awaitEnd(id).at("/attempts/0");

        assertThat(second.path("branch")).isEqualTo(first.path("branch"));
        assertThat(opened.path().resolve("two")).hasContent("2");
        assertThat(opened.git("status", "--porcelain")).isEmpty();

        user.coppice("reply", id, "echo theirs >.env; git add -f .env").ok();
        JsonNode third = user.awaitEnd(id).at("/attempts/0");

        assertThat(third.path("branch").asText()).endsWith("-2");
        assertThat(opened.path().resolve(".env")).hasContent("mine");
    }
}
