package dev.coppice.e2e.repositories;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.MountedServer;
import dev.coppice.e2e.harness.Origin;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.ScriptPause;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of repository that people have gives the sandbox a true checkout, and takes the result back. */
class RealRepositoriesTest {
    private static Installation user;
    private static Origin origin;

    @BeforeAll
    static void install() {
        user = new Installation();
        origin = Origin.of(user);
    }

    @AfterAll
    static void remove() {
        user.close();
    }

    private static String taskWarnings(JsonNode attempt) {
        return user.task(attempt.path("id").asText()).path("warnings").toString();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git clone -q --depth 1 $url \"$it\"",
                "git clone -q --filter=blob:none $url \"$it\"",
                "git clone -q --filter=tree:0 --no-checkout $url \"$it\"",
                "git clone -q --shared project \"$it.lender\"; git clone -q --shared \"$it.lender\" \"$it\"",
                "git clone -q --bare project \"$it\"",
                "git clone -q project \"$it.main\"; git -C \"$it.main\" worktree add -q -b linked \"../$it\"",
                "git clone -q --separate-git-dir \"$it.git\" project \"$it\"; git -C \"$it\" checkout -q --detach",
                "git init -q --object-format=sha256 \"$it\"; cd \"$it\"; cp -r ../project/* .; git add -A; git commit -qm first"
            })
    void aTaskRunsAndItsDiffCanBeRead(String script) {
        Repository repository = origin.made(script);

        JsonNode attempt = repository.done(
                "grep 3 app/main; git mv docs manual; git commit -qm moved; echo 4 >app/main; echo x >'日本 語.txt'");

        assertThat(repository.changed(attempt)).containsExactly("app/main", "docs/guide", "manual/guide", "日本 語.txt");
        assertThat(user.coppice("diff", attempt.path("id").asText()).ok().out())
                .contains("-3\n+4\n", "rename to manual/guide");
        user.api("GET", "/tasks/" + attempt.path("id").asText() + "/comparison", "");
        repository.git("fsck", "--strict");
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "git pack-refs --all"})
    void aBranchThatBlocksTheResultsNamesIsRefusedWithTheFix(String then) {
        Repository repository = origin.made("git clone -q project \"$it\"; cd \"$it\"; git branch coppice; " + then);

        assertThat(user.coppice(
                                "add",
                                "--agent",
                                "shell",
                                "--repo",
                                repository.path().toString(),
                                "true")
                        .refusal(2))
                .contains("git branch -m coppice");
    }

    @Test
    void uncommittedWorkInASparsePartialCloneNeedsNoAbsentFile() {
        Repository sparse = origin.made("""
                git clone -q --sparse --filter=blob:none $url "$it"; cd "$it"; git sparse-checkout set app
                echo mine >app/main; git config protocol.file.allow never""");

        assertThat(sparse.read(sparse.done("cp app/main seen", "dirty", true), "seen"))
                .isEqualTo("mine");
    }

    @Test
    void aSubfolderStandsForItsRepository() {
        Repository project = origin.repository();

        JsonNode attempt = project.done(
                "test -d ../docs; touch ../new",
                "repo",
                project.path().resolve("app").toString());

        assertThat(project.changed(attempt)).containsExactly("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--filter=blob:none"})
    void aSparseCheckoutStaysSparseAndLosesNothingOutsideIt(String filter) {
        Repository sparse = origin.made(
                "git clone -q --sparse " + filter + " $url \"$it\"; git -C \"$it\" sparse-checkout set app");

        assertThat(sparse.changed(sparse.done("test ! -e docs; echo 4 >app/main; mkdir new; touch new/file")))
                .containsExactly("app/main", "new/file");
        assertThat(sparse.changed(sparse.done("echo 4 >app/main; rm .git/index")))
                .containsExactly("app/main");
    }

    @Test
    void largeFilesAreFilledInAndNewOnesComeBack() {
        Repository large = origin.made("""
                git clone -q project "$it"; cd "$it"; git lfs install --local; git lfs track '*.bin'
                echo contents >old.bin; git add -A; git commit -qm large""");

        JsonNode attempt = large.done(
                "grep contents old.bin; touch old.bin; test -z \"$(git status -s)\"; echo fresh >new.bin",
                "network",
                "none");

        assertThat(large.changed(attempt)).containsExactly("new.bin");
        assertThat(large.read(attempt, "new.bin")).contains("oid sha256:");
        assertThat(large.git("cat-file", "--filters", attempt.path("branch").asText() + ":new.bin"))
                .isEqualTo("fresh");

        JsonNode forged = large.done(
                "echo good >x.bin; git add -A; git commit -qm x; touch -d yesterday x.bin; git status; find /git/lfs/objects -type f -exec ln -sf /etc/passwd {} ';'");
        assertThat(forged.path("warnings").toString()).contains("missing or damaged");

        JsonNode whole = large.done("echo whole >y.bin; rm -rf /git/lfs; touch /git/lfs");
        assertThat(large.read(whole, "y.bin")).isEqualTo("whole");
        assertThat(whole.path("warnings").toString()).contains("saved whole, not as pointers");

        // While the user's file has its contents, any `git status` can store its object again.
        large.sh("git show HEAD:old.bin >old.bin; git add old.bin; rm -r .git/lfs/objects; touch old.bin; git status");
        JsonNode pointers = large.done("grep 'oid sha256' old.bin; touch old.bin other");
        assertThat(large.changed(pointers)).containsExactly("other");
        assertThat(taskWarnings(pointers)).contains("will be pointers", "git lfs pull");
    }

    @Test
    void hugeLargeFilesStayPointersAndSoDoAllWithoutGitLfs() {
        String project = """
                git lfs install --local; git lfs track '*.bin'; echo contents >old.bin; git add -A; git commit -qm large
                """;
        String script = "grep 'oid sha256' old.bin; touch old.bin other";
        Repository huge = origin.made("git clone -q project \"$it\"; cd \"$it\"\n" + project + """
                git show HEAD:old.bin | sed 's/^size .*/size 30000000000/' >old.bin; git commit -qam huge""");

        JsonNode spared = huge.done(script);
        assertThat(huge.changed(spared)).containsExactly("other");
        assertThat(taskWarnings(spared)).contains("will be pointers", "git lfs checkout PATH");

        try (Installation without = new Installation()) {
            without.repository().sh(project + "git lfs uninstall --local");
            MountedServer.start(
                    without,
                    "for lfs in /usr/local/bin/git-lfs /usr/bin/git-lfs; do [ ! -e $lfs ] || mount --bind /dev/null $lfs; done");

            JsonNode attempt = without.repository().done(script);

            assertThat(without.repository().changed(attempt)).containsExactly("other");
            assertThat(without.task("1").path("warnings").toString()).contains("git-lfs is not installed");
        }
    }

    @Test
    void lineEndingsFollowTheUsersSettingsAndOtherFiltersAreNamed() {
        Repository windows = origin.made("""
                git clone -q -c core.autocrlf=true project "$it"; cd "$it"; echo 'docs/* -text filter=annex' >.git/info/attributes
                echo '*.key filter=crypt' >.gitattributes; git add .gitattributes; git commit -qm attributes""");

        JsonNode attempt = windows.done(
                "grep -q $'\\r' app/main; test $(wc -c <docs/guide) = 2; touch app/main; printf 'a\\r\\nb\\r\\n' >new");

        assertThat(windows.changed(attempt)).containsExactly("new");
        assertThat(windows.read(attempt, "new")).isEqualTo("a\nb");
        assertThat(taskWarnings(attempt)).contains("filters do not run", "crypt", "annex");
    }

    @Test
    void globalAttributesAndIgnoreRulesAreFoundWhereGitFindsThem() {
        try (Installation other = new Installation()) {
            other.export("XDG_CONFIG_HOME", other.home().resolve("settings").toString());
            Repository repository = other.repository();
            repository.sh("""
                    mkdir -p ~/settings/git; echo '*.log' >~/settings/git/ignore; echo '*.txt eol=crlf' >~/settings/git/attributes
                    echo 'kept.txt eol=lf' >.gitattributes; echo 1 | tee kept.txt >turned.txt; git add -A; git commit -qm text""");
            String script = "echo $(stat -c %s kept.txt turned.txt); touch run.log; printf 'a\\r\\n' >new.txt";

            JsonNode unset = repository.done(script);
            assertThat(unset.path("finalMessage").asText()).isEqualTo("2 3");
            assertThat(repository.changed(unset)).containsExactly("new.txt");
            assertThat(repository.git("cat-file", "-s", unset.path("branch").asText() + ":new.txt"))
                    .isEqualTo("2");

            repository.sh("""
                    git config --global core.attributesFile '~/other'; echo '*.txt -text' >~/other
                    git config --global core.excludesFile rules; ln -s ~/settings/git/ignore rules""");

            JsonNode named = repository.done(script);
            assertThat(named.path("finalMessage").asText()).isEqualTo("2 2");
            assertThat(repository.changed(named)).containsExactly("new.txt");

            repository.sh("git add rules; git commit -qm link; ln -s project/rules ~/detour");
            for (String setting : List.of("rules", "~/project/rules", "~/detour")) {
                repository.git("config", "core.excludesFile", setting);
                assertThat(repository.changed(repository.done(script)))
                        .as("a tracked link brings no file of the user's into the sandbox, as %s", setting)
                        .containsExactly("new.txt", "run.log");
            }
        }
    }

    @Test
    void aGcDuringARunTakesNothingAway() {
        Repository repository = origin.made(
                "git clone -q project \"$it\"; cd \"$it\"; git switch -qc doomed; echo only >here; git add -A; git commit -qm doomed");
        String id = repository.submit(
                "echo 1 >one; git add -A; git commit -qm one; " + ScriptPause.HOLD + "; git show HEAD~:here >seen");
        new ScriptPause(user).await(1);
        repository.sh(
                "git switch -q main; git branch -qD doomed; git reflog expire --expire=now --all; git gc -q --prune=now; touch .git/gc.pid");
        new ScriptPause(user).release(1);

        JsonNode attempt = user.awaitEnd(id).at("/attempts/0");
        repository.sh("rm .git/gc.pid; git gc -q --prune=now; git fsck --strict");
        assertThat(repository.read(attempt, "seen")).isEqualTo("only");
    }

    @Test
    void uncommittedWorkOutlastsAGcForAsLongAsItIsNeeded() {
        Repository repository = origin.made("git clone -q project \"$it\"; echo mine >\"$it/untracked\"");
        String repo = repository.path().toString();
        Running shell = user.start(
                "shell", "--dirty", "--repo", repo, "--", "sh", "-c", ScriptPause.HOLD + "; git show HEAD:untracked");
        new ScriptPause(user).await(1);
        repository.git("gc", "-q", "--prune=now");
        new ScriptPause(user).release(1);

        assertThat(shell.finish().ok().out()).isEqualTo("mine\n");
        user.coppice("add", "--dirty", "--repo", repo, "--profile", "unknown", "true")
                .refusal(2);
        assertThat(repository.git("for-each-ref", "refs/coppice")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git clone -q --depth 1 $url \"$it\"",
                "git clone -q --sparse --filter=blob:none $url \"$it\"",
                "git clone -q project \"$it\"; (cd \"$it\"; git lfs install --local; git lfs track untracked)"
            })
    void dirtyWorksInOtherKindsOfRepository(String script) {
        Repository repository = origin.made(script + "; echo mine >\"$it/untracked\"");

        assertThat(repository.read(repository.done("cp untracked seen", "dirty", true), "seen"))
                .isEqualTo("mine");
        repository.git("fsck", "--strict");
    }

    @Test
    void dirtyNamesTheRepositoriesWhoseWorkItLeavesOut() {
        Repository repository = origin.made("""
                git clone -q project "$it"; cd "$it"; git -c protocol.file.allow=always submodule -q add "$PWD/../project" sub
                git commit -qm sub; echo edited >sub/README.md; git init -q inner; echo mine >untracked""");

        JsonNode attempt = user.run(
                "cp untracked seen", "--dirty", "--repo", repository.path().toString());

        assertThat(taskWarnings(attempt)).contains("leaves out your uncommitted work", "inner/, sub");
        assertThat(repository.read(attempt, "seen")).isEqualTo("mine");
    }

    @Test
    void dirtyStartsFromUncommittedWorkAndLeavesItAsItWas() {
        Repository repository = origin.made("""
                git clone -q project "$it"; cd "$it"; echo stashed >README.md; git stash -q; echo .env >.git/info/exclude
                echo staged >app/main; git add app; echo edited >app/main; echo new >untracked; rm docs/guide; echo key >.env""");
        String state = "cksum .git/index; git stash list; git rev-parse HEAD; GIT_OPTIONAL_LOCKS=0 git status -s";
        String before = repository.sh(state);

        JsonNode attempt = user.run(
                "test ! -e .env -a ! -e docs && cat app/main untracked >seen",
                "--dirty",
                "--repo",
                repository.path().toString());

        assertThat(repository.read(attempt, "seen")).isEqualTo("edited\nnew");
        assertThat(attempt.at("/diff/files").asInt()).isOne();
        assertThat(taskWarnings(attempt)).isEqualTo("[]");
        assertThat(repository.sh(state)).isEqualTo(before);
        user.coppice("add", "--agent", "shell", "--dirty", "--base", "other", "true")
                .exits(2);
    }
}
