package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Job;
import dev.coppice.e2e.harness.Overlays;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The private home, the package caches, and the ignored files of the checkout. */
class HomeTest {
    @AutoClose
    private static final Installation USER = new Installation(Account.ORDINARY).configure("""
            author: {name: Night Bot, email: bot@example.test}
            agents:
              vendor: {command: [bash, "{promptFile}"], omitKeys: {.vendor/settings.json: [key]}}""");

    private static void prepare(String script) {
        USER.exec("bash", "-ec", "cd; " + script).ok();
    }

    private static Job queue(String profile, String script, Object... fields) {
        USER.write(USER.data().resolve("profiles/default.yaml"), profile);
        Job job = Job.queue(USER, script, fields);
        job.attempt();
        return job;
    }

    @Test
    void settingsAreCopiedWithLinksResolvedButNoLinkBringsKeys() {
        prepare("""
                mkdir -p dotfiles/editor .config .ssh; echo tabs >dotfiles/style; echo canary >.ssh/id_rsa
                ln -s ../style dotfiles/editor/style; ln -s . dotfiles/editor/loop; ln -s gone dotfiles/editor/dangling
                ln -s ~/.ssh dotfiles/editor/keys; ln -s ~/.ssh/id_rsa dotfiles/editor/key; ln -s ~ dotfiles/editor/home
                ln -s ../dotfiles/editor .config/editor
                """);

        Job job = queue(
                "home: {copy: [.config/editor, .config/missing]}",
                "cd ~/.config/editor; ls; echo spaces >>style; cat style; cd /workspace");

        assertThat(job.output()).isEqualTo("style\ntabs\nspaces\n");
        assertThat(USER.home().resolve("dotfiles/style")).hasContent("tabs");
    }

    @ParameterizedTest
    @CsvSource({"real, mv", "linked, ln -s"})
    void theLargePartsOfAFolderAreMountedAndNotCopied(String name, String place) {
        prepare("""
                mkdir -p %s/history; echo setting >%<s/settings; truncate -s 1G %<s/history/all
                %s ~/%1$s .agent-%1$s
                """.formatted(name, place));

        Job job = queue("home: {copy: [.agent-%s]}".formatted(name), """
                (cd ~/.agent-%s; echo more >>settings; stat -c %%s history/all; test ! -w history/all)
                """.formatted(name));

        assertThat(job.output()).isEqualTo("1073741824\n");
        assertThat(kibibytesOf(job)).isLessThan(2048);
    }

    @Test
    void anAgentsKeysStayOutOfItsSettingsWhetherCopiedOrMounted() {
        prepare("mkdir .vendor; echo '{\"theme\": \"dark\", \"key\": \"canary\"}' >.vendor/settings.json");
        String script = "cat ~/.vendor/settings.json";

        Job copied = queue("home: {copy: [.vendor]}", script, "agents", List.of("vendor"));
        Job mounted = queue("home: {readOnly: [.vendor]}", script, "agents", List.of("vendor"));

        assertThat(copied.output()).contains("dark").doesNotContain("canary");
        assertThat(mounted.output()).isEmpty();
    }

    @Test
    void aFolderOfManySmallFilesIsMountedWhole() {
        prepare("mkdir .many; truncate -s 500K .many/{1..400}");

        Job job = queue("home: {copy: [.many]}", "ls ~/.many | wc -l; test ! -w ~/.many/1");

        assertThat(job.output()).isEqualTo("400\n");
        assertThat(kibibytesOf(job)).isLessThan(2048);
    }

    private static long kibibytesOf(Job job) {
        Path folder = USER.data().resolve("attempts/" + job.id() + ".1");
        return Long.parseLong(USER.exec("du", "-sk", "--apparent-size", folder.toString())
                .out()
                .split("\t", -1)[0]);
    }

    @Test
    void twoAttemptsShareNoCacheAndLeaveTheUsersAlone() {
        prepare("mkdir -p .cache/pip; echo mine >.cache/pip/wheel");
        USER.write(USER.data().resolve("profiles/default.yaml"), "");
        String script = "mkdir -p ~/.cache/pip; cat ~/.cache/pip/* 2>/dev/null || true; echo %s >~/.cache/pip/wheel; { "
                + ScriptPause.HOLD + "; } 2>/dev/null; cat ~/.cache/pip/*";
        ScriptPause pause = new ScriptPause(USER);

        Job first = Job.queue(USER, script.formatted("first"));
        pause.await(1);
        Job second = Job.queue(USER, script.formatted("second"));
        pause.release(2);

        String seen = Overlays.workFor(USER) ? "mine\n" : "";
        assertThat(first.output()).isEqualTo(seen + "first\n");
        assertThat(second.output()).isEqualTo(seen + "second\n");
        assertThat(first.list("homeChanges"))
                .as("a tool's own cache is not worth naming")
                .isEmpty();
        assertThat(USER.home().resolve(".cache/pip/wheel")).hasContent("mine");
    }

    @Test
    void cachesArePrivateWhereBubblewrapHasNoOverlays() {
        try (Installation user = new Installation()) {
            user.write(user.home().resolve(".cache/pip/wheel"), "mine\n");
            Overlays.disableFor(user);

            Job job = Job.queue(user, "mkdir -p ~/.cache/pip; ls ~/.cache/pip; echo new >~/.cache/pip/wheel");

            assertThat(job.output()).isEmpty();
            assertThat(user.home().resolve(".cache/pip/wheel")).hasContent("mine");
        }
    }

    @Test
    void theHomeIsRemovedOnceItsTimeIsUp() {
        try (Installation user = new Installation(Account.ORDINARY).configure("keep: 1s")) {
            Job job = Job.queue(user, "mkdir ~/locked; touch ~/locked/left-behind; chmod 000 ~/locked; echo said");
            job.output();

            Waiting.eventually()
                    .until(
                            () -> user.exec("find", user.data().toString(), "-name", "locked"),
                            found -> found.exitCode() == 0 && found.out().isEmpty());
            assertThat(job.output()).isEqualTo("said\n");
        }
    }

    @Test
    void anAttemptReportsWhatItChangedInItsHome() {
        prepare("mkdir .tool; touch .tool/{same,edited,deleted}");

        Job idle = queue("home: {copy: [.tool]}", "true");
        Job busy = queue(
                "home: {copy: [.tool]}",
                "(cd; echo x >.tool/edited; rm .tool/deleted; echo x >.bashrc; mkdir out; touch out/{1..50})");

        assertThat(idle.list("homeChanges")).isEmpty();
        assertThat(busy.list("homeChanges")).containsExactly(".bashrc", ".tool/deleted", ".tool/edited", "out/");
    }

    @Test
    void commitsCarryTheConfiguredAuthor() {
        Job job = queue("", "git commit -q --allow-empty -m own");

        String range = "main.." + job.attempt().path("branch").asText();
        assertThat(USER.repository()
                        .git("log", "--format=%an %ae, %cn %ce", range)
                        .lines())
                .hasSize(2)
                .containsOnly("Night Bot bot@example.test, Night Bot bot@example.test");
    }

    @Test
    void ignoredFilesAreAbsentUnlessTheUserListsThemAndNeverCommitted() {
        Repository repository = USER.emptyRepository("ignoring");
        repository.commit(".gitignore", ".env*\nnode_modules\n");
        repository.commit(".worktreeinclude", ".env.test\n");
        repository.write(".env", "canary\n");
        repository.write(".env.test", "test\n");
        repository.write("node_modules/leaf/index.js", "leaf\n");
        String repo = repository.path().toString();
        String script =
                "ls -d .env* node_modules 2>/dev/null || true; rm -rf node_modules/*; git add -f .; git commit -q --allow-empty -m all";

        Job unlisted = queue("", script, "repo", repo);
        Job listed = queue("worktreeInclude: true", script, "repo", repo);
        Job modules = queue("include: [node_modules]", script, "repo", repo);

        assertThat(unlisted.output()).isEmpty();
        assertThat(listed.output()).isEqualTo(".env.test\n");
        assertThat(listed.list("includedFiles")).containsExactly(".env.test");
        assertThat(modules.output()).isEqualTo("node_modules\n");
        assertThat(List.of(unlisted, listed, modules))
                .allSatisfy(job -> assertThat(repository.git(
                                "log",
                                "--format=",
                                "--name-only",
                                "main.." + job.attempt().path("branch").asText()))
                        .isEqualTo("finished.txt"));
        assertThat(repository.path().resolve("node_modules/leaf/index.js")).hasContent("leaf");
    }

    @Test
    void trackedFilesThatLookLikeSecretsGetAWarning() {
        Repository repository = USER.emptyRepository("tracking");
        repository.commit(".env.example", "KEY=\n");
        repository.commit("deploy/id_rsa", "made-up\n");

        Result added = USER.coppice(
                "run", "--agent", "shell", "--repo", repository.path().toString(), "touch x");

        assertThat(added.ok().err())
                .contains("look like secrets", "deploy/id_rsa")
                .doesNotContain(".env.example");
    }
}
