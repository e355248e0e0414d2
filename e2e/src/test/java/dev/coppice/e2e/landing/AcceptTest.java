package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import dev.coppice.e2e.harness.WebhookReceiver;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Order(1)
class AcceptTest {
    private static Installation user;
    private static int repositories;

    private Repository repository;

    @BeforeAll
    static void install() {
        user = new Installation();
        user.write(user.home().resolve(".local/bin/gh"), """
                #!/bin/sh
                printf '%s\\n' "$PWD" "$GH_TOKEN" "$@" >"$HOME/gh-call"
                echo https://forge.example.test/owner/project/pull/7
                """);
        user.export("GH_TOKEN", "made-up-forge-token");
    }

    @AfterAll
    static void remove() {
        user.close();
    }

    @BeforeEach
    void makeRepository() {
        repository = user.emptyRepository("project-" + ++repositories);
        repository.commit("README.md", "one\ntwo\nthree\nfour\nfive\n");
        repository.commit(".gitignore", "*.local\n");
    }

    private JsonNode run(String script, Object... options) {
        ObjectNode request = Json.object(
                "prompt",
                script,
                "title",
                "The task",
                "repo",
                repository.path().toString(),
                "agents",
                List.of("shell"));
        return user.awaitEnd(Json.parse(user.api("POST", "/tasks", Json.with(request, options)))
                        .path("id")
                        .asText())
                .at("/attempts/0");
    }

    private static String id(JsonNode attempt) {
        return attempt.path("id").asText();
    }

    private static Result accept(JsonNode attempt, String... options) {
        return user.coppice(Stream.concat(Stream.of("accept", id(attempt)), Stream.of(options))
                .toArray(String[]::new));
    }

    private String main() {
        return repository.git("rev-parse", "main");
    }

    @Test
    void updatesADirtyCheckoutAndRunsNoHook() {
        repository.git("config", "core.hooksPath", "hooks");
        JsonNode attempt = run("mkdir hooks; for h in post-merge reference-transaction post-checkout; do"
                + " printf '#!/bin/sh\\ntouch ~/hooked\\n' >hooks/$h; chmod +x hooks/$h; done");
        repository.write("README.md", "mine\n");
        repository.write("staged", "mine\n");
        repository.git("add", "staged");

        user.coppice("open", id(attempt)).ok();
        accept(attempt).ok();

        assertThat(main()).isEqualTo(attempt.path("commit").asText());
        assertThat(repository.git("status", "--porcelain")).isEqualTo("M README.md\nA  staged");
        assertThat(repository.path().resolve("hooks/post-merge")).exists();
        assertThat(user.home().resolve("hooked")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"README.md", "untracked", "ignored.local"})
    void neverOverwritesAFileThatIsNotCommitted(String file) {
        JsonNode attempt = run("echo agent >" + file + "; git add -f " + file);
        String before = main();
        repository.git("config", "merge.autoStash", "true");
        repository.write(file, "mine\n");

        assertThat(accept(attempt).refusal(1)).contains(file);

        assertThat(main()).isEqualTo(before);
        assertThat(repository.path().resolve(file)).hasContent("mine");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --merge  | Test User: Merge branch  | 3
            --squash | Test User: The task      | 1
            --rebase | Test User: Second        | 2
            """)
    void joinsATargetThatHasMovedAndRenamedTheFile(String strategy, String top, int commits) {
        JsonNode attempt = run(
                "sed -i s/one/ONE/ README.md; git commit -qam First; sed -i s/five/FIVE/ README.md; git commit -qam Second");
        repository.git("mv", "README.md", "RENAMED.md");
        repository.git("commit", "-qm", "Rename");
        String moved = main();
        repository.git("switch", "-qc", "elsewhere");

        accept(attempt, strategy).ok();

        assertThat(repository.git("show", "main:RENAMED.md")).isEqualTo("ONE\ntwo\nthree\nfour\nFIVE");
        assertThat(repository.git("log", "-1", "--format=%an: %s", "main")).startsWith(top);
        assertThat(repository.git("rev-list", moved + "..main")).hasLineCount(commits);
        assertThat(repository.git("rev-parse", "HEAD")).isEqualTo(moved);
        repository.git("fsck", "--strict");
    }

    @Test
    void checksTheMergedResultInASandboxBeforeTheTargetMoves() {
        JsonNode attempt = run("echo 1 >new", "check", "touch ~/checked; test -e new && ! cat breaks");
        String moved = repository.commit("breaks", "it broke\n");

        assertThat(accept(attempt).exits(1).err()).contains("it broke", "--no-check");
        assertThat(main()).isEqualTo(moved);
        assertThat(user.home().resolve("checked")).doesNotExist();

        accept(attempt, "--no-check").ok();
        assertThat(repository.path().resolve("new")).exists();
    }

    @Test
    void checksAgainWhenTheTargetMovesDuringTheCheck() {
        JsonNode attempt = run(
                "echo 1 >new",
                "check",
                "if [ -e first ] && [ ! -e second ]; then " + ScriptPause.HOLD + "; fi; test ! -e second");
        repository.commit("first", "1\n");
        Running accepting = user.start("accept", id(attempt));
        new ScriptPause(user).await(1);
        String latest = repository.commit("second", "2\n");
        new ScriptPause(user).release(1);

        accepting.finish().exits(1);

        assertThat(main()).isEqualTo(latest);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--merge", "--squash", "--rebase"})
    void aGcDuringTheCheckTakesNothingAway(String option) {
        JsonNode attempt =
                run("echo agent >work", "check", "if [ -e first ]; then " + ScriptPause.HOLD + "; fi; git log -p");
        repository.commit("first", "1\n");
        Running accepting = user.start("accept", id(attempt), option);
        new ScriptPause(user).await(1);
        repository.git("gc", "-q", "--prune=now");
        new ScriptPause(user).release(1);

        accepting.finish().ok();

        // The temporary ref goes only after the accept is recorded.
        String arriving = "git for-each-ref refs/coppice/arriving";
        Waiting.eventually().until(() -> repository.sh(arriving).isEmpty());
        assertThat(repository.sh("git fsck --strict --no-dangling; cat first work"))
                .isEqualTo("1\nagent");
    }

    @Test
    void aConflictChangesNothingUntilTheAgentResolvesIt() {
        JsonNode attempt = run("sed -i s/one/agent/ README.md");
        String moved = repository.commit("README.md", "user\ntwo\nthree\nfour\nfive\n");
        String objects = repository.git("count-objects", "-v");

        assertThat(accept(attempt).refusal(1)).contains("README.md", "--resolve");
        assertThat(main()).isEqualTo(moved);
        assertThat(repository.git("count-objects", "-v")).isEqualTo(objects);
        assertThat(repository.git("status", "--porcelain")).isEmpty();

        // An agent that follows the one instruction, and forgets to commit.
        user.configure("""
                agents:
                  merger:
                    command: [bash, -c, 'c=$(grep -o "git merge [0-9a-f]*") && { $c; echo both >README.md; } || echo x >README.md']
                """);
        JsonNode merging = run("Change it", "agents", List.of("merger"));
        repository.commit("README.md", "again\n");
        repository.commit("Makefile", "all:\n");
        accept(merging).exits(1);
        accept(merging, "--resolve").ok();
        assertThat(user.awaitEnd(id(merging)).at("/attempts/0/diff").toString())
                .isEqualTo("{\"files\":1,\"added\":1,\"deleted\":1}");
        assertThat(user.api("GET", "/tasks/" + id(merging) + "/comparison", ""))
                .contains("README.md")
                .doesNotContain("Makefile");
        accept(merging).ok();
        assertThat(user.api("GET", "/tasks/" + id(merging) + "/diff", ""))
                .contains("-again\n+both")
                .doesNotContain("Makefile");
        assertThat(repository.path().resolve("README.md")).hasContent("both");
    }

    @Test
    void twoAcceptsAtOnceBothLand() {
        JsonNode first = run("echo 1 >one", "check", "true");
        JsonNode second = run("echo 2 >two", "check", "true");

        Stream.of(first, second)
                .map(attempt -> user.start("accept", id(attempt)))
                .toList()
                .forEach(running -> running.finish().ok());

        assertThat(repository.git("ls-tree", "--name-only", "main")).contains("one", "two");
        assertThat(repository.git("status", "--porcelain")).isEmpty();
    }

    private Repository addRemote() {
        Repository remote = new Repository(user, Path.of(repository.path() + ".git"));
        user.exec("git", "init", "-q", "--bare", remote.path().toString()).ok();
        repository.git("remote", "add", "origin", remote.path().toString());
        return remote;
    }

    @Test
    void opensAPullRequestByItselfAndNotifiesWithTheLink() {
        Repository remote = addRemote();
        try (WebhookReceiver receiver = new WebhookReceiver()) {
            user.configure("notify: [{webhook: '" + receiver.url() + "'}]");
            String before = main();

            String id = user.add(
                    "env >seen; echo '@everyone /close'",
                    "--pr",
                    "--repo",
                    repository.path().toString());

            JsonNode attempt = receiver.await(id).at("/task/attempts/0");
            assertThat(attempt.at("/review/pullRequest").asText())
                    .isEqualTo("https://forge.example.test/owner/project/pull/7");
            assertThat(remote.read(attempt, "seen")).doesNotContain("made-up-forge-token");
            assertThat(user.home().resolve("gh-call"))
                    .content()
                    .startsWith(repository.path() + "\nmade-up-forge-token\npr\ncreate\n--head\n"
                            + attempt.path("branch").asText() + "\n--base\nmain\n")
                    .contains("\n    @\u2060everyone /close");
            assertThat(main()).isEqualTo(before);
        }
    }

    @Test
    void pushesOnRequestButNeverASecret() {
        Repository remote = addRemote();
        user.configure("sandbox: {secrets: {TOKEN: {command: echo made-up-secret}}}");
        JsonNode leaking = run("echo $TOKEN >leak; git add leak; git commit -qm leak; git mv leak gone; echo 1 >gone");
        JsonNode follower = run("echo 2 >two", "after", id(leaking));
        JsonNode clean = run("echo 1 >one");

        assertThat(accept(leaking, "--pr").refusal(1)).contains("TOKEN");
        assertThat(accept(follower, "--pr").refusal(1)).contains("TOKEN");
        assertThat(accept(clean, "--pr").ok().out()).contains("/pull/7");

        assertThat(remote.resultBranches()).containsExactly(clean.path("branch").asText());
    }

    @Test
    void discardingATaskSparesTheAttemptThatWasAccepted() {
        JsonNode chosen = run("echo $COPPICE_ATTEMPT >who", "attempts", 3);
        accept(chosen).ok();

        JsonNode task = user.coppice("discard", "--json", id(chosen).replaceFirst("\\..*", ""))
                .ok()
                .json();

        assertThat(Json.ofAttempts(task, "state")).containsOnly("done");
        assertThat(task.findValues("review"))
                .map(review -> review.path("state").asText())
                .containsExactly("accepted", "discarded", "discarded");
        assertThat(repository.resultBranches())
                .containsExactly(chosen.path("branch").asText());
    }

    private Repository open(JsonNode attempt) {
        JsonNode opened = Json.parse(user.api("POST", "/tasks/" + id(attempt) + "/open", ""));
        return new Repository(user, Path.of(opened.path("path").asText()));
    }

    private String discard(JsonNode attempt) {
        return user.http("POST", "/tasks/" + id(attempt) + "/discard", "").body();
    }

    private void reply(JsonNode attempt, String script) {
        user.api(
                "POST",
                "/tasks/" + id(attempt) + "/reply",
                Json.object("text", script).toString());
        user.awaitEnd(id(attempt));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            git update-index --skip-worktree one; echo mine >one    | one
            git update-index --assume-unchanged one; echo mine >one | one
            echo mine >module/notes                                 | module/notes
            git worktree lock .                                     | one
            """)
    void anOpenedWorktreeKeepsWhatGitsStatusDoesNotShow(String work, String file) {
        repository.git("update-index", "--add", "--cacheinfo", "160000," + main() + ",module");
        repository.git("commit", "-qm", "Add a submodule");
        JsonNode attempt = run("echo 1 >one");
        Path opened = open(attempt).path();
        user.exec("sh", "-ec", "cd \"$0\"; " + work, opened.toString()).ok();

        assertThat(discard(attempt)).contains("is not discarded");
        accept(attempt).ok();
        assertThat(user.coppice("clean").ok().err()).contains(opened.toString());

        assertThat(opened.resolve(file)).exists();
    }

    @Test
    void discardKeepsTheUsersCommitsUnderALaterReply() {
        JsonNode attempt = run("echo 1 >one");
        Repository opened = open(attempt);
        opened.commit("mine", "mine\n");
        repository.git("worktree", "remove", opened.path().toString());
        reply(attempt, "echo 2 >two");

        assertThat(discard(attempt)).contains("commits of yours");
        assertThat(repository.read(attempt, "mine")).contains("mine");
    }

    @Test
    void discardTakesTheBranchThatAReplyLeftBehind() {
        JsonNode attempt = run("echo 1 >one");
        Repository edited = open(attempt);
        Path opened = edited.path();
        edited.write("one", "mine");
        reply(attempt, "echo 2 >two");
        assertThat(repository.resultBranches()).hasSize(2);
        edited.git("checkout", "one");

        assertThat(discard(attempt)).contains("brings it back");

        assertThat(repository.resultBranches()).isEmpty();
        assertThat(opened).doesNotExist();
    }

    @Test
    void anOpenedWorktreeStaysForATaskThatWasAddedInIt() {
        JsonNode attempt = run("echo 1 >one");
        JsonNode inner = run("echo 2 >two", "repo", open(attempt).path().toString());

        assertThat(discard(attempt)).contains("was added in");
        assertThat(discard(inner)).contains("brings it back");
        assertThat(discard(attempt)).contains("brings it back");
    }

    @Test
    void discardRemovesOnlyWhatCoppiceMade() {
        JsonNode attempt = run("echo 1 >one");
        Repository opened = new Repository(
                user, Path.of(user.coppice("open", id(attempt)).ok().out().strip()));
        assertThat(opened.git("rev-parse", "HEAD"))
                .isEqualTo(attempt.path("commit").asText());

        opened.write("notes.local", "mine\n");
        assertThat(discard(attempt)).contains("notes.local");
        assertThat(user.coppice("clean").ok().err()).contains(opened.path().toString());
        opened.git("clean", "-qfX");
        opened.commit("mine", "mine\n");
        assertThat(discard(attempt)).contains("commits of yours");
        opened.git("reset", "-q", "--hard", "HEAD~1");

        assertThat(user.coppice("discard", id(attempt)).ok().out()).contains("brings it back");
        assertThat(opened.path()).doesNotExist();
        assertThat(repository.resultBranches()).isEmpty();
        assertThat(repository.git("worktree", "list")).hasLineCount(1);
        assertThat(accept(attempt).refusal(2)).contains("no branch");
    }
}
