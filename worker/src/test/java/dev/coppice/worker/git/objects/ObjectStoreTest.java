package dev.coppice.worker.git.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectStoreTest {
    private static final CommitAuthor AUTHOR = new CommitAuthor("Bot", "bot@example.test");

    @TempDir
    Path folder;

    private Path root;
    private HostGit git;
    private ObjectStore store;
    private int count;

    @BeforeEach
    void makeRepository() throws IOException {
        root = Files.createDirectory(folder.resolve("repo"));
        git = HostGit.in(root, Map.of()).with(AUTHOR.gitVariables());
        git.run("init", "-q", "-b", "main");
        commit();
        store = new ObjectStore(folder.resolve("store"));
    }

    private void commit(String... options) throws IOException {
        Files.writeString(root.resolve("file"), "version " + count++);
        git.run("add", "file");
        List<String> command = new ArrayList<>(List.of("commit", "-qm", "Change"));
        command.addAll(List.of(options));
        git.run(command.toArray(String[]::new));
    }

    /** Requires that the folder which it returns has exactly the objects that the base, main and the tags reach. */
    private Path lend(String revision) throws IOException {
        String base = git.run("rev-parse", revision);
        SourceRepository source = SourceRepository.open(root, Map.of());
        RepositorySpec spec =
                new RepositorySpec(root, base, null, base, "work", false, "", AUTHOR, List.of(), List.of());
        Path objects = folder.resolve("attempt-" + count++);
        store.of(source).lend(SandboxRefs.of(source, spec), objects);

        assertThat(git.with("GIT_OBJECT_DIRECTORY", objects.toString())
                        .run("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
                        .lines())
                .containsExactlyInAnyOrderElementsOf(git.run(
                                "rev-list",
                                "--objects",
                                "--no-object-names",
                                "--missing=allow-any",
                                base,
                                "main",
                                "--tags")
                        .lines()
                        .toList());
        return objects;
    }

    private static List<String> packs(Path objects) {
        return FileTrees.children(objects.resolve("pack")).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.endsWith(".pack"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyLoanIsExactlyWhatItsRefsReach(long seed) throws IOException {
        Random random = new Random(seed);
        List<Path> loans = new ArrayList<>();
        for (int step = 0; step < 40; step++) {
            String base = "main";
            switch (random.nextInt(9)) {
                case 0 -> commit("--amend");
                case 1 -> git.ask("reset", "-q", "--hard", "HEAD~");
                case 2 -> git.run("tag", "-fam", "Tag " + step, "v" + random.nextInt(2));
                case 3 -> git.ask("tag", "-d", "v" + random.nextInt(2));
                case 4 -> {
                    commit();
                    git.run("branch", "-f", "side");
                    git.run("reset", "-q", "--hard", "HEAD~");
                    base = "side";
                }
                case 5 -> {
                    git.run("reflog", "expire", "--expire=now", "--all");
                    git.run("gc", "-q", "--prune=now");
                }
                case 6 -> {
                    for (Path loan : loans) {
                        store.release(loan);
                    }
                    store.trim(random.nextInt(8000));
                }
                default -> commit();
            }
            loans.add(lend(base));
        }
    }

    @Test
    void anAmendKeepsOldHistoryAndManyCommitsMakeFewPacks() throws IOException {
        commit();
        List<String> before = packs(lend("main"));
        commit("--amend");
        assertThat(packs(lend("main"))).containsAnyElementsOf(before).hasSize(2);

        for (int step = 0; step < 25; step++) {
            commit();
            assertThat(packs(lend("main"))).hasSizeLessThanOrEqualTo(12).containsAnyElementsOf(before);
        }
    }

    @Test
    void whatACrashLeftIsMadeAgainOrDeleted() throws IOException {
        commit();
        store.release(lend("main"));
        List<Path> layers = FileTrees.children(store.root());
        Files.write(layers.get(0).resolve(PackLayer.CONTENTS), new byte[100]);
        FileTrees.delete(PackLayer.packsIn(layers.get(1)));
        Path draft = Files.createDirectories(store.root().resolve("draft-999999999-1/objects"));

        Path objects = lend("main");
        store.trim(0);

        assertThat(draft).doesNotExist();
        assertThat(store.bytes()).isPositive();
        store.release(objects);
        store.trim(0);
        assertThat(store.root()).isEmptyDirectory();
    }

    @Test
    void aBrokenTagOrALostOldFileStopsNothingAndARepairIsNoticed() throws IOException {
        String id = git.run("rev-parse", "HEAD:file");
        Path lost = root.resolve(".git/objects/" + id.substring(0, 2) + "/" + id.substring(2));
        commit();
        Files.move(lost, folder.resolve("lost"));
        lend("main");

        Files.move(folder.resolve("lost"), lost);
        List<String> whole = packs(lend("main"));

        Files.writeString(root.resolve(".git/refs/tags/broken"), "1".repeat(40) + "\n");
        SourceRepository source = SourceRepository.open(root, Map.of());
        RepositorySpec spec = new RepositorySpec(root, id, null, id, "work", false, "", AUTHOR, List.of(), List.of());
        store.of(source).lend(SandboxRefs.of(source, spec), folder.resolve("last"));
        assertThat(packs(folder.resolve("last"))).containsAll(whole);
    }
}
