package dev.coppice.worker.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.spec.CommitAuthor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitSpecialFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"100644, a/plain", "100644, a/.env", "100644, a/.gitattributes", "160000, a/module"})
    void factsThatAreDerivedFromANearCommitAreThoseOfAWalk(String mode, String path) throws IOException {
        HostGit git = HostGit.in(folder, Map.of()).with(new CommitAuthor("Bot", "bot@example.test").gitVariables());
        git.run("init", "-q");
        for (String file : new String[] {"gone", "also-gone", "id_rsa"}) {
            Files.writeString(folder.resolve(file), "* filter=crypt\n");
        }
        git.run("add", "-A");
        String near = git.run("commit-tree", "-m", "Near", git.run("write-tree"));
        CommitSpecialFiles.of(git, near);
        git.run("update-index", "--force-remove", "gone", "also-gone");
        git.run("update-index", "--add", "--cacheinfo", mode, git.run("hash-object", "id_rsa"), path);
        String tree = git.run("write-tree");

        CommitSpecialFiles derived = CommitSpecialFiles.of(git, git.run("commit-tree", "-m", "Derived", tree), near);

        assertThat(derived).isEqualTo(CommitSpecialFiles.of(git, git.run("commit-tree", "-m", "Walked", tree)));
    }
}
