package dev.coppice.worker.git.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.git.checkout.UncommittedWorkSaver;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a sandbox's snapshot may claim, and what the user's repository takes of it. */
class SnapshotImporterTest {
    private static final CommitAuthor AUTHOR = new CommitAuthor("Bot", "bot@example.test");
    private static final String BRANCH = "coppice/1.1-work";

    @TempDir
    Path folder;

    private HostGit user;
    private HostGit agent;
    private String older;
    private String base;
    private String tree;

    @BeforeEach
    void prepare() throws IOException {
        user = HostGit.in(Files.createDirectory(folder.resolve("user")), Map.of())
                .with(AUTHOR.gitVariables());
        user.run("init", "-q");
        user.run("commit", "-q", "--allow-empty", "-m", "Older");
        older = user.run("rev-parse", "HEAD");
        user.run("commit", "-q", "--allow-empty", "-m", "Base");
        base = user.run("rev-parse", "HEAD");
        user.run("clone", "-q", ".", "../agent");
        agent = user.at(folder.resolve("agent"));
        Files.writeString(folder.resolve("agent/work"), "done");
        agent.run("add", "work");
        tree = agent.run("write-tree");
    }

    private String commitOn(String parent) throws IOException {
        return agent.run("commit-tree", "-p", parent, "-m", "Work", tree);
    }

    private Snapshot snapshot(String commit, String... aside) throws IOException {
        Path pack = folder.resolve("pack");
        agent.pack(Stream.concat(Stream.of(commit), Stream.of(aside)).toList(), List.of(base), pack);
        return Snapshot.of(commit, pack, List.of(aside));
    }

    private void importSnapshot(Snapshot snapshot) throws IOException {
        importSnapshot(snapshot, Map.of());
    }

    private void importSnapshot(Snapshot snapshot, Map<String, String> environment) throws IOException {
        Path root = folder.resolve("user");
        RepositorySpec spec =
                new RepositorySpec(root, base, null, base, BRANCH, false, "Work", AUTHOR, List.of(), List.of());
        new SnapshotImporter(SourceRepository.open(root, environment), spec)
                .importSnapshot(
                        snapshot, folder.resolve("no-lfs"), Files.createTempDirectory(folder, "scratch"), Map.of());
    }

    private void assertRefused(Snapshot snapshot, String message) throws IOException {
        String objects = user.run("count-objects", "-v");

        assertThatThrownBy(() -> importSnapshot(snapshot))
                .isInstanceOf(SnapshotImporter.Rejected.class)
                .hasMessageContaining(message);
        assertThat(user.run("count-objects", "-v")).isEqualTo(objects);
        assertThat(user.run("for-each-ref", "refs/heads/coppice", "refs/coppice"))
                .isEmpty();
    }

    @Test
    void takesAHistoryThatReachesTheBaseByAnyParent() throws IOException {
        String merge = agent.run("commit-tree", "-p", commitOn(older), "-p", commitOn(base), "-m", "Merge", tree);

        importSnapshot(snapshot(merge));

        assertThat(user.run("rev-parse", BRANCH)).isEqualTo(merge);
    }

    @Test
    void aCommitMadeDuringAGcIsNoLooseObjectThatItCouldPrune() throws IOException {
        Path root = folder.resolve("user");
        Files.createFile(root.resolve(".git/gc.pid"));
        RepositorySpec spec =
                new RepositorySpec(root, base, null, base, BRANCH, false, "Work", AUTHOR, List.of(), List.of());

        String commit = new SnapshotImporter(SourceRepository.open(root, Map.of()), spec)
                .commit(AUTHOR.gitVariables(), "commit-tree", "-p", base, "-m", "Step", base + "^{tree}")
                .commit();

        assertThat(root.resolve(".git/objects/" + commit.substring(0, 2) + "/" + commit.substring(2)))
                .doesNotExist();
        assertThat(user.run("log", "-1", "--format=%H %s", BRANCH)).isEqualTo(commit + " Step");
    }

    @Test
    void aPruneSparesAPackThatIsHalfWritten() throws IOException {
        Path repository = folder.resolve("user/.git");
        Files.createFile(repository.resolve("gc.pid"));
        Files.createDirectories(repository.resolve("objects/pack/coppice-999999999-1/pack"));
        Path git = Files.createDirectory(folder.resolve("tools")).resolve("git");
        Files.writeString(git, """
                #!/bin/sh
                PATH=${PATH#*:} objects=${GIT_OBJECT_DIRECTORY:-$2/.git/objects}
                case " $* " in *" index-pack "*) ;; *) exec git "$@" ;; esac
                {
                  until [ "$(find "$objects" -name 'tmp_pack_*')" ]; do :; done
                  env -u GIT_OBJECT_DIRECTORY git -C "$2" prune --expire=now >&2
                  cat
                } | git "$@"
                """);
        assertThat(git.toFile().setExecutable(true)).isTrue();

        importSnapshot(snapshot(commitOn(base)), Map.of("PATH", git.getParent() + ":" + System.getenv("PATH")));

        assertThat(user.run("show", BRANCH + ":work")).isEqualTo("done");
        assertThat(repository.resolve("objects/pack").toFile().list())
                .allMatch(name -> name.matches("pack-\\w+\\.(pack|idx|rev)"));
    }

    @Test
    void uncommittedWorkSavedDuringAGcIsHeldAndThenLetGo() throws IOException {
        Path root = folder.resolve("user");
        user.run("update-ref", "refs/coppice/arriving/999999999-1", base);
        user.run("gc", "-q");
        Files.createFile(root.resolve(".git/gc.pid"));
        Files.writeString(root.resolve("new"), "mine");

        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            String commit = UncommittedWorkSaver.save(
                            SourceRepository.open(root, Map.of()), base, AUTHOR, temporaryRefs)
                    .commit();

            assertThat(user.run("count-objects")).startsWith("0 objects");
            user.run("gc", "-q", "--force", "--prune=now");
            assertThat(user.run("show", commit + ":new")).isEqualTo("mine");
        }
        assertThat(user.run("for-each-ref", "refs/coppice")).isEmpty();
    }

    @Test
    void refusesWhatDoesNotBuildOnTheBase() throws IOException {
        agent.run("tag", "-m", "Tag", "tagged", commitOn(base));

        assertRefused(snapshot(older), "does not build on the base");
        assertRefused(snapshot(commitOn(older), commitOn(base)), "does not build on the base");
        assertRefused(snapshot(agent.run("rev-parse", "tagged")), "does not build on the base");
    }

    @Test
    void refusesAPackPastTheLimitUnread() throws IOException {
        Snapshot snapshot = snapshot(commitOn(base));
        try (RandomAccessFile pack = new RandomAccessFile(snapshot.pack().toFile(), "rw")) {
            pack.setLength((2L << 30) + 1);
        }

        assertRefused(snapshot, "more than 2 GiB; keep large files out of git");
    }

    private void commitFile(HostGit git, String clone, String file, String text) throws IOException {
        Files.writeString(folder.resolve(clone).resolve(file), text);
        git.run("add", file);
        git.run("commit", "-qm", "Write");
    }

    @ParameterizedTest
    @CsvSource({
        "git-crypt-team, other, x, true",
        "own, required, yes, true",
        "own, clean, /usr/bin/sops -e, true",
        "own, clean, /home/secret/bin/tidy, false",
        "own, required, false, false",
        "lfs, required, true, false"
    })
    void refusesFilesUnderAFilterThatIsRequiredOrEncrypts(String filter, String key, String value, boolean refused)
            throws IOException {
        user.run("config", "filter." + filter + "." + key, value);
        commitFile(agent, "agent", ".gitattributes", "work filter=" + filter);
        Snapshot snapshot = snapshot(agent.run("rev-parse", "HEAD"));

        Throwable thrown = catchThrowable(() -> importSnapshot(snapshot));

        assertThat(thrown instanceof GitFilterBypassScan.Found).as("%s", thrown).isEqualTo(refused);
        assertThat(user.ask("cat-file", "-e", snapshot.commit() + ":work").isEmpty())
                .isEqualTo(refused);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nbstripout | python -m nbstripout | {"cells": [{"outputs": [], "execution_count": null}]} | false
            nbstripout | python -m nbstripout | {"cells": [{"outputs": [{"text": "1"}]}]}             | true
            nbstripout | python -m nbstripout | {"cells": [], "metadata": {"widgets": {}}}            | true
            nbstripout | python -m nbstripout | {"cells": []} more                                    | true
            nbstripout | nbstripout --drop-tagged-cells=private | {"cells": []}                       | true
            own        | python -m nbstripout | {"cells": []}                                         | true
            """)
    void onlyANotebookWithNothingToStripPasses(String filter, String command, String notebook, boolean refused)
            throws IOException {
        user.run("config", "filter." + filter + ".required", "true");
        user.run("config", "filter.nbstripout.clean", command);
        Files.writeString(folder.resolve("user/.gitattributes"), "*.ipynb filter=" + filter);
        commitFile(agent, "agent", "a.ipynb", notebook);
        Snapshot snapshot = snapshot(agent.run("rev-parse", "HEAD"));

        Throwable thrown = catchThrowable(() -> importSnapshot(snapshot));

        assertThat(thrown == null ? "" : thrown.getMessage())
                .isEqualTo(refused ? "only your git filter may store a.ipynb" : "");
    }

    @Test
    void attributesThatTheUserHasNotCommittedCount() throws IOException {
        commitFile(agent, "agent", "a.key", "in the clear");
        Snapshot snapshot = snapshot(agent.run("rev-parse", "HEAD"));
        Path attributes = Files.writeString(folder.resolve("user/.gitattributes"), "*.key filter=git-crypt");

        assertThatThrownBy(() -> importSnapshot(snapshot)).hasMessage("only your git filter may store a.key");
        Files.delete(attributes);
        importSnapshot(snapshot);
        Files.writeString(attributes, "*.key filter=git-crypt");
        assertThat(GitFilterBypassScan.joining(
                        SourceRepository.open(folder.resolve("user"), Map.of()), snapshot.commit(), base, List::of))
                .containsExactly("a.key");
    }

    @Test
    void takesFilteredFilesThatCameWithAMergeOfTheUsersCommits() throws IOException {
        commitFile(user, "user", ".gitattributes", "*.key filter=git-crypt");
        commitFile(user, "user", "a.key", "stored");
        agent.run("commit", "-qm", "Work");
        agent.run("pull", "-q", "--no-rebase", "--no-edit");
        agent.run("mv", "a.key", "b.key");
        agent.run("commit", "-qm", "Move");

        importSnapshot(snapshot(agent.run("rev-parse", "HEAD")));

        assertThat(user.run("show", BRANCH + ":b.key")).isEqualTo("stored");
        commitFile(agent, "agent", "b.key", "in the clear");
        assertThatThrownBy(() -> importSnapshot(snapshot(agent.run("rev-parse", "HEAD"))))
                .hasMessage("only your git filter may store b.key");
    }
}
