package dev.coppice.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever an agent does to its repository, its files reach the branch and the user's repository stays sound. */
class SnapshotTest {
    private static Installation user;
    private static Repository repository;

    @BeforeAll
    static void install() {
        user = new Installation();
        repository = user.repository();
        repository.commit(".gitignore", "ignored/\n");
        repository.git("tag", "-am", "First", "v1");
    }

    @AfterAll
    static void remove() {
        try {
            repository.git("fsck", "--strict");
        } finally {
            user.close();
        }
    }

    private static JsonNode run(String script, Object... options) {
        ObjectNode request =
                Json.object("prompt", script, "repo", repository.path().toString(), "agents", List.of("shell"));
        String id = Json.parse(user.api("POST", "/tasks", Json.with(request, options)))
                .path("id")
                .asText();
        return user.awaitEnd(id).at("/attempts/0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git add -A; git commit -qm mine",
                "git switch -qc other; git add -A; git commit -qm other",
                "git checkout -q --detach",
                "git add -A; git commit -qm mine; git checkout -q main",
                "git add -A; git commit -q --amend -m rewritten",
                "git checkout -q --orphan fresh; git add -A; git commit -qm orphan",
                "git add -A; git commit -qm mine; echo b >README.md; git commit -qam b; git rebase -q --exec false HEAD~2",
                "rm .git",
                "rm .git; git init -q; git add -A; git commit -qm again",
                "git add -A; git commit -qm mine; rm -rf /git/*",
                "git add -A; git commit -qm mine; rm -rf /git/objects/??",
                "echo junk >/git/worktrees/workspace/index",
                "touch /git/worktrees/workspace/index.lock /git/packed-refs.lock",
                "echo junk >/git/config; echo junk >/git/packed-refs",
                "git config filter.x.clean false; git config filter.x.required true; echo '* filter=x' >/git/info/attributes",
                "echo work.txt >>/git/info/exclude",
                "chmod 000 work.txt . /git",
                "git add -A; git update-ref HEAD $(printf 'tree %s\\nparent %s\\nauthor bad\\ncommitter bad\\n\\nx\\n'"
                        + " $(git write-tree) $(git rev-parse HEAD) | git hash-object -t commit -w --literally --stdin)"
            })
    void savesTheFilesOnTopOfTheBase(String mistake) {
        JsonNode attempt = run(
                "echo saved >work.txt\n" + mistake + "\ntrue",
                "check",
                "git diff --quiet HEAD && git cat-file -e HEAD:work.txt");

        assertThat(attempt.path("state").asText()).as(attempt.toString()).isEqualTo("done");
        assertThat(repository.read(attempt, "work.txt")).isEqualTo("saved");
        repository.git(
                "merge-base", "--is-ancestor", "main", attempt.path("branch").asText());
    }

    @Test
    void savesEditsThatWereHiddenFromGit() {
        JsonNode attempt = run(
                "git update-index --skip-worktree README.md; git update-index --assume-unchanged .gitignore; echo a >README.md; echo b >.gitignore");

        assertThat(repository.read(attempt, "README.md")).isEqualTo("a");
        assertThat(repository.read(attempt, ".gitignore")).isEqualTo("b");
    }

    @Test
    void savesTheFilesOfNestedRepositories() {
        JsonNode attempt = run("""
                git init -q empty; echo 1 >empty/file
                git init -q full; echo 2 >full/file; git -C full add file; git -C full commit -qm x; git add full
                """);

        assertThat(repository.files(attempt)).contains("empty/file", "full/file");
        assertThat(attempt.path("warnings").toString()).contains("empty/", "full/");
    }

    @Test
    void keepsTheAgentsCommitsAndShowsTheBaseBranchAndTags() {
        JsonNode attempt = run(
                "git describe main >described; git add -A; git commit -qm 'My own message'; echo x >'late é\n.txt'");

        assertThat(repository.read(attempt, "described")).isEqualTo("v1");
        assertThat(repository.git(
                        "log", "--format=%s", "main.." + attempt.path("branch").asText()))
                .hasLineCount(2)
                .endsWith("My own message");
        assertThat(attempt.at("/diff/files").asInt()).isEqualTo(2);
    }

    @Test
    void leavesOutWhatOnlySetupMade() {
        String setup = "echo a >untouched; echo b >touched; echo c >>README.md";

        assertThat(run("true", "setup", setup).path("state").asText()).isEqualTo("no_changes");
        JsonNode attempt = run("echo more >>touched", "setup", setup, "check", "test -f untouched");
        assertThat(attempt.path("state").asText()).isEqualTo("done");
        assertThat(repository.git(
                        "diff", "--name-only", "main", attempt.path("branch").asText()))
                .isEqualTo("touched");
    }

    @Test
    void anEmptyCommitIsNoChange() {
        JsonNode attempt = run("git commit -qm nothing --allow-empty; mkdir ignored; touch ignored/file");

        assertThat(attempt.path("state").asText()).isEqualTo("no_changes");
        assertThat(attempt.path("branch").isNull()).isTrue();
    }

    @Test
    void refusesATreeThatCouldHarmACheckoutAndLeavesNoTrace() {
        String objects = repository.git("count-objects", "-v");

        JsonNode attempt = run("printf '[submodule \"x\"]\\npath = x\\nurl = -u\\n' >.gitmodules");

        assertThat(attempt.path("state").asText()).isEqualTo("failed");
        assertThat(attempt.path("reason").asText()).contains("gitmodules", "stays in");
        assertThat(repository.git("count-objects", "-v")).isEqualTo(objects);
    }
}
