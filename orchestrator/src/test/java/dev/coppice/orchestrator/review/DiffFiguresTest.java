package dev.coppice.orchestrator.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.worker.git.DiffSize;
import dev.coppice.worker.git.HostGit;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task's card, the comparison, the diff page and the patch give the same figures. */
class DiffFiguresTest {
    @TempDir
    Path home;

    private SampleRepository repo;

    @BeforeEach
    void makeRepository() throws IOException {
        repo = SampleRepository.in(Files.createDirectory(home.resolve("repo")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"f$n", "renamed$n"})
    void manyMovedFilesWithOneEditEachAreRenames(String newName) throws IOException {
        String files = "for n in {1..450}; do printf \"line %s of $n\\n\" {1..20}";
        String base = repo.commit("mkdir old; " + files + " >old/f$n; done");
        String result = repo.commit("rm -r old; mkdir new; " + files + " 21 >new/" + newName + "; done");

        assertEverywhere(base, result, new DiffSize(450, 450, 0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo '*.lock -diff' >.gitattributes",
                "echo '* binary' >.git/info/attributes",
                "mkdir -p ../.config/git; echo '* -diff' >../.config/git/attributes",
                "echo '* diff=x' >.gitattributes; git config diff.x.binary true",
                "git config core.bigFileThreshold 1; git config diff.renameLimit 1; git config diff.noPrefix true",
                "git config --file ../.gitconfig core.bigFileThreshold 1"
            })
    void theUsersAttributesAndSettingsHideNothing(String setting) throws IOException {
        String base = repo.commit(setting + "; echo a >a");
        String result = repo.commit("echo b >>a; seq 2000 >deps.lock");

        assertEverywhere(base, result, new DiffSize(2, 2001, 0));
    }

    @Test
    void anAgentsAttributesAndSubmoduleSettingsHideNothing() throws IOException {
        String base = repo.commit("git init -q lib; git -C lib commit -q --allow-empty -m one");
        String result = repo.commit("""
                git -C lib commit -q --allow-empty -m two; git add lib; echo '* -diff' >.gitattributes; seq 5 >a
                printf '[submodule "lib"]\\npath = lib\\nignore = all\\n' >.gitmodules""");

        assertEverywhere(base, result, new DiffSize(4, 10, 1));
    }

    @Test
    void oddNamesChangedModesAndLinksAreCountedWithoutRenames() throws IOException {
        String base = repo.commit("seq 3 >a; seq 2 >b");
        String result = repo.commit("chmod +x a; seq 4 >$':x\\tD\\ny\\r'; ln -s a link; printf '\\0' >>b");

        assertEverywhere(base, result, new DiffSize(4, 5, 0));
    }

    @Test
    void moreFilesThanOneBatchAreAllCounted() throws IOException {
        String base = repo.commit("seq 9 >old");
        assertEverywhere(
                base, repo.commit("rm old; for n in {1..5003}; do echo x >$n; done"), new DiffSize(5004, 5003, 9));
    }

    @Test
    void aMovedFileThatIsTooLargeToShowCountsNoLines() throws IOException {
        String base = repo.commit("yes $(seq 200) | head -c 34000000 >a");
        String result = repo.commit("mv a b; echo x >>b");

        assertThat(DiffSize.of(HostGit.in(repo.folder(), Map.of()), base, result))
                .isEqualTo(new DiffSize(1, 0, 0));
        assertThat(new DiffReader(Map::of)
                        .files(new CommitRange(repo.folder(), base, result), 0, 9)
                        .files())
                .extracting(ChangedFile::kind, ChangedFile::content, ChangedFile::added)
                .containsExactly(tuple(ChangedFile.Kind.RENAMED, ChangedFile.Content.TOO_LARGE, 0));
    }

    @Test
    void aReplacedCommitIsReadAsItIsStored() throws IOException {
        String base = repo.commit("echo a >a");
        String result = repo.commit("seq 3 >b");
        repo.run("git replace " + result + " $(git commit-tree -m other " + base + "^{tree})");

        assertEverywhere(base, result, new DiffSize(1, 3, 0));
    }

    @Test
    void aSha256RepositoryIsReadLikeAnyOther() throws IOException {
        String base = repo.commit("rm -rf .git; git init -q --object-format=sha256; seq 50 >a; printf '\\0' >b");
        String result = repo.commit("mv a $'caf\\xe9'; echo 51 >>caf*; printf '\\0\\1' >b; printf 'x\\r\\n' >c");

        assertEverywhere(base, result, new DiffSize(3, 2, 0));
        assertThat(repo.run(
                        "git read-tree " + base + "; git apply --cached --whitespace=nowarn ../patch; git write-tree"))
                .isEqualTo(repo.run("git rev-parse HEAD^{tree}"));
    }

    @Test
    void aPartialCloneFetchesTheFilesThatItCounts() throws IOException {
        String base = repo.commit("seq 7 >a; git config uploadpack.allowFilter true");
        String result = repo.commit("rm a");
        repo.run("git clone -q --filter=blob:none file://$PWD ../partial");

        assertThat(DiffSize.of(HostGit.in(home.resolve("partial"), Map.of()), base, result))
                .isEqualTo(new DiffSize(1, 0, 7));
    }

    private void assertEverywhere(String base, String result, DiffSize expected) throws IOException {
        Map<String, String> environment = Map.of("HOME", home.toString());
        DiffReader diffs = new DiffReader(() -> environment);
        CommitRange range = new CommitRange(repo.folder(), base, result);
        assertThat(DiffSize.of(HostGit.in(repo.folder(), environment), base, result))
                .as("card")
                .isEqualTo(expected);
        assertThat(diffs.changedFiles(range).size()).as("comparison").isEqualTo(expected);

        List<ChangedFile> files = diffs.files(range, 0, 10_000).files();
        assertThat(new DiffSize(
                        files.size(),
                        files.stream().mapToLong(ChangedFile::added).sum(),
                        files.stream().mapToLong(ChangedFile::deleted).sum()))
                .as("diff page")
                .isEqualTo(expected);
        for (ChangedFile file : files.stream().limit(4).toList()) {
            List<FileDiffHunks.Row> rows = diffs.hunks(range, file.number()).hunks().stream()
                    .flatMap(hunk -> hunk.rows().stream())
                    .filter(FileDiffHunks.Row::changed)
                    .toList();
            assertThat(rows.stream().map(FileDiffHunks.Row::after).filter(Objects::nonNull))
                    .hasSize(file.added());
            assertThat(rows.stream().map(FileDiffHunks.Row::before).filter(Objects::nonNull))
                    .hasSize(file.deleted());
        }

        try (OutputStream out = Files.newOutputStream(home.resolve("patch"))) {
            diffs.writePatch(range, out);
        }
        assertThat(
                        repo.run(
                                "git apply --numstat --whitespace=nowarn ../patch | awk '{a += $1; d += $2} END {print NR, a, d}'"))
                .as("patch")
                .isEqualTo(expected.files() + " " + expected.added() + " " + expected.deleted());
    }
}
