package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a pull request pushes, and what it must not. */
class PullRequestTest {

    @AutoClose
    static final Installation USER = new Installation();

    private final Project project = Project.of(USER);
    private final Repository remote =
            new Repository(USER, Path.of(project.repository().path() + ".git"));

    @BeforeAll
    static void installGh() {
        USER.write(
                USER.home().resolve(".local/bin/gh"),
                "#!/bin/sh\necho \"$@\" >~/gh-call; echo https://forge.example.test/pull/7\n");
    }

    @BeforeEach
    void addRemote() {
        project.sh("git init -q --bare $PWD.git; git remote add origin file://$PWD.git; git push -q origin main");
    }

    @Test
    void uploadsNewLargeFilesAndRunsNoHook() {
        project.sh("""
                git lfs install --local; git lfs track '*.bin'; git add .; git commit -qm Track; git push -q origin main
                printf '#!/bin/sh\\ntouch ~/hooked\\n' >.git/hooks/pre-push""");
        String id = project.run("echo first >a.bin; git add .; git commit -qm First; echo second >a.bin");

        assertThat(project.tryAccept(id, "pr", true).path("state").asText()).isEqualTo("pull_request");

        assertThat(remote.sh("cat lfs/objects/*/*/* | sort")).isEqualTo("first\nsecond");
        assertThat(USER.home().resolve("hooked")).doesNotExist();
    }

    @Test
    void pushesNoCommitThatWasDroppedOrIsNewerThanTheOneNamed() {
        project.sh("echo key >secret.env; git add .; git commit -qm Oops");
        String id = project.run("echo 1 >one");
        String seen = project.attempt(id).path("commit").asText();
        project.reply(id, "echo 2 >two");

        assertThat(project.refused(id, "pr", true, "commit", seen)).contains("newer commit");
        project.sh("git reset -q --hard HEAD~1");
        assertThat(project.refused(id, "pr", true)).contains("builds on commits that main lacks");

        assertThat(remote.sh("git rev-list --all --objects")).doesNotContain("secret.env", "one");
    }

    @Test
    void aSquashLeavesTheUsersCommitsBehindAndGoesOnAfterAReply() {
        project.sh("echo 1 >mine; git add .; git commit -qm Mine");
        String id = project.run("echo 1 >one; git add .; git commit -qm One; echo 2 >two");
        String branch = project.attempt(id).path("branch").asText();

        USER.coppice("accept", id, "--pr", "--squash", "--message", "Add both").ok();
        assertThat(remote.git("log", "--format=%s", "main.." + branch)).isEqualTo("Add both");
        project.reply(id, "echo 3 >one");
        project.tryAccept(id, "pr", true);

        assertThat(remote.git("rev-list", "--count", "main.." + branch)).isEqualTo("2");
        assertThat(remote.git("show", branch + ":one")).isEqualTo("3");
        assertThat(remote.git("diff", "--name-only", "main", branch)).isEqualTo("one\ntwo");
    }

    @Test
    void fromAForkTheToolIsToldWhoseBranchItIs() {
        hostAt("origin", "https://forge.example.test/me/shop.git");
        hostAt("upstream", "git@forge.example.test:them/shop.git");
        String id = project.run("echo 1 >one");

        assertThat(project.tryAccept(id, "pr", true).path("state").asText()).isEqualTo("pull_request");

        assertThat(USER.home().resolve("gh-call"))
                .content()
                .contains("--head me:" + project.attempt(id).path("branch").asText());
    }

    @Test
    void findsTheRequestThatGlabSaysExistsOverTwoLines() {
        USER.write(USER.home().resolve(".local/bin/glab"), """
                #!/bin/sh
                printf '409 {message: [Another open merge request already\\n  exists for this source branch: !4]}\\n' >&2
                exit 1
                """);
        hostAt("origin", "https://gitlab.example.test/me/shop.git");
        String id = project.run("echo 1 >one");

        assertThat(project.tryAccept(id, "pr", true).path("message").asText()).startsWith("updated the pull request");
    }

    /** The URL names a forge, for which no tool has a token, and leads git to the local remote. */
    private void hostAt(String name, String url) {
        project.sh("git config remote.%s.url %s; git config --add url.$PWD.git.insteadOf %s".formatted(name, url, url));
    }

    @Test
    void saysThatItHoldsCommitsWhichTheRemoteLacks() {
        project.sh("echo 1 >mine; git add .; git commit -qm Mine");
        String id = project.run("echo 1 >one");

        assertThat(project.tryAccept(id, "pr", true).path("message").asText())
                .contains("1 of your commits, which origin/main lacks");
    }
}
