package dev.coppice.worker.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.git.template.EarlierTurns;
import dev.coppice.worker.git.template.GitObjectLender;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.git.template.TemplateWriter;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.CacheLimits;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorktreePoolTest {
    private static final String LISTING = """
            cd "$0"; find . -path ./.git -prune -o -printf '%p %y %m %l\\n' -type f -links +1 -printf 'linked\\n' | sort
            find . -path ./.git -prune -o -type f -print0 | sort -z | xargs -0 cksum""";

    @TempDir
    Path folder;

    private Path repo;
    private WorktreePool pool;
    private TemplateDescription template;
    private SandboxHostPrograms machine;
    private boolean reflinks;
    private CacheLimits limits = new CacheLimits(1, Long.MAX_VALUE, 0);

    @BeforeEach
    void makeRepository() throws IOException {
        repo = Files.createDirectory(folder.resolve("repo"));
        sh(repo, """
                git init -q; echo ignored >.gitignore; ln -s a/1 link
                for name in a b c d e f; do mkdir $name; for n in 1 2 3; do echo $name$n >$name/$n; done; done
                git add -A; git commit -qm first""");
        machine = SandboxHostPrograms.find(Map.of());
        pool = new WorktreePool(
                folder.resolve("pool"), new Trash(folder.resolve("trash")), () -> limits, () -> reflinks);
    }

    @Test
    void aReadyTreeFollowsTheBaseAndItsAttributes() throws IOException {
        request();
        fill();
        sh(repo, "echo 'a/* text eol=crlf' >.gitattributes; git add -A; git commit -qm crlf; rm -r a; git checkout a");

        assertIsPlainCheckout(take(request()));
    }

    @Test
    void withReflinksTreesAreCopiesOfOneThatIsNeverHandedOut() throws IOException {
        reflinks = true;
        sh(take(request()).workspace(), "echo agent >a/1");
        sh(repo, "echo second >b/1; git commit -qam second");

        assertIsPlainCheckout(take(request()));
    }

    @Test
    void thePoolIsFilledAtTheLowestPriority() throws IOException {
        Path git = Files.createDirectory(folder.resolve("tools")).resolve("git");
        Files.writeString(git, """
                #!/bin/sh
                echo "$(nice) $(ionice)" >>/run/coppice/out/priorities
                exec %s "$@"
                """.formatted(machine.git()));
        sh(folder, "chmod +x tools/git");
        machine = new SandboxHostPrograms(
                machine.bubblewrap(),
                machine.bash(),
                machine.socat(),
                git,
                Optional.empty(),
                machine.user(),
                machine.cgroups());

        assertThat(Files.readAllLines(take(request()).out().resolve("priorities")))
                .containsOnly("19 idle");
    }

    @Test
    void thePoolKeepsToItsLimits() throws IOException {
        limits = new CacheLimits(2, Long.MAX_VALUE, 0);
        request();
        fill();
        assertThat(pool.readyTrees()).isEqualTo(2);

        long bytes = pool.bytes();
        limits = new CacheLimits(5, bytes, 0);
        assertThat(pool.maintain()).isFalse();

        limits = new CacheLimits(5, bytes, Long.MAX_VALUE / 2);
        fill();
        assertThat(pool.readyTrees()).isZero();
    }

    private void assertIsPlainCheckout(PooledOrSharedWorktree tree) throws IOException {
        Files.setPosixFilePermissions(repo, Files.getPosixFilePermissions(tree.workspace()));
        assertThat(sh(tree.workspace(), LISTING)).isEqualTo(sh(repo, LISTING));
    }

    private String request() throws IOException {
        String commit = sh(repo, "git rev-parse HEAD").strip();
        Path turnFiles = Files.createTempDirectory(folder, "turn");
        RepositorySpec spec = new RepositorySpec(
                repo,
                commit,
                null,
                commit,
                "work",
                false,
                "",
                new CommitAuthor("Bot", "bot@example.test"),
                List.of(),
                List.of());
        template = new TemplateWriter(
                        SourceRepository.open(repo, Map.of()),
                        spec,
                        turnFiles,
                        new GitObjectLender(new ObjectStore(folder.resolve("objects")), turnFiles.resolve("objects")))
                .write(new EarlierTurns(List.of(), null, false), folder, false);
        pool.request(template, turnFiles, machine);
        return commit;
    }

    private void fill() {
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .until(() -> !pool.maintain());
    }

    private PooledOrSharedWorktree take(String commit) throws IOException {
        fill();
        PooledOrSharedWorktree tree = pool.take(template, commit, folder).orElseThrow();
        assertThat(tree.commit()).isEqualTo(commit);
        return tree;
    }

    private static String sh(Path where, String script) throws IOException {
        Map<String, String> environment = new HashMap<>(new CommitAuthor("Test", "test@example.test").gitVariables());
        environment.put("PATH", ProgramFinder.SYSTEM_PATH);
        HostCommand.Result<String> result = HostCommand.run(
                List.of("bash", "-ec", "cd \"$0\"; " + script, where.toString()), environment, Duration.ofMinutes(1));
        assertThat(result.succeeded()).as(result.errors()).isTrue();
        return result.output();
    }
}
