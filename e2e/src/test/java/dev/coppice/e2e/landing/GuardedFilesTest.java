package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that never land: plain text where the target encrypts, and unresolved conflicts. */
class GuardedFilesTest {
    private static final String ENCRYPT = """
            for way in clean smudge; do git config filter.git-crypt.$way 'tr a-z n-za-m'; done
            git config filter.git-crypt.required true
            echo 'vault/** filter=git-crypt' >.gitattributes; mkdir vault; echo old >vault/old; git add .; git commit -qm Encrypt
            """;

    @AutoClose
    static final Installation USER = new Installation();

    private final Project project = Project.of(USER);

    @ParameterizedTest
    @ValueSource(strings = {"merge", "squash", "rebase"})
    void plainTextStaysOutOfAFolderThatWasEncryptedSince(String strategy) {
        String id = project.run("mkdir vault; echo plain >vault/staging.conf");
        project.sh(ENCRYPT);

        assertThat(project.refused(id, "strategy", strategy)).contains("vault/staging.conf", "in the clear");
    }

    @Test
    void plainTextInTheHistoryIsNeitherMergedNorPushed() {
        USER.write(USER.home().resolve(".local/bin/gh"), "#!/bin/sh\n");
        String id =
                project.run("mkdir vault; echo plain >vault/a; git add .; git commit -qm A; rm -r vault; echo 1 >one");
        project.sh(ENCRYPT + "git init -q --bare $PWD.git; git remote add origin $PWD.git");

        assertThat(project.refused(id)).contains("vault/a");
        assertThat(project.refused(id, "pr", true)).contains("vault/a");
        project.accept(id, "strategy", "squash");

        assertThat(project.sh("git -C $PWD.git for-each-ref")).isEmpty();
    }

    @Test
    void whatTheUsersFilterStoredLands() {
        project.sh(ENCRYPT + "echo draft >vault/draft");
        String id = project.run("git mv vault/old vault/moved", "dirty", true);
        project.sh("rm vault/draft; git switch -q "
                + project.attempt(id).path("branch").asText()
                + "; echo mine >vault/mine; git add .; git commit -qm Mine; git switch -q main");

        project.accept(id, "strategy", "squash");

        assertThat(project.sh("cat vault/*; git show main:vault/mine")).isEqualTo("draft\nmine\nold\nzvar");
    }

    @Test
    void conflictMarkersLandOnlyOnceTheyAreGone() {
        String id = project.run("echo agent >README.md");
        project.sh("echo user >README.md; git commit -qam Mine");

        assertThat(project.resolve(id, "true").path("state").asText()).isEqualTo("failed");

        assertThat(project.compared(id).at("/merge/state").asText()).isEqualTo("conflict");
        assertThat(project.refused(id)).contains("unresolved", "in README.md");
        project.sh("git switch -q " + project.attempt(id).path("branch").asText()
                + "; echo edited >>README.md; git mv README.md moved; git commit -qam Edit");
        assertThat(project.refused(id)).contains("unresolved", "in moved");
        project.sh("git mv moved README.md; echo both >README.md; git commit -qam Both; git switch -q main");
        project.accept(id);
        assertThat(project.files("main")).containsEntry("README.md", "both");
    }
}
