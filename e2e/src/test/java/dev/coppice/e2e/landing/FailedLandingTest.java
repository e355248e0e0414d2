package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.MountedServer;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An accept that fails or is cancelled half-way leaves the target and its checkout as they were, and can be repeated. */
class FailedLandingTest {
    private static final String STATE = """
            git status --porcelain --ignored; git ls-files --stage; git rev-parse HEAD; ls -A .git | grep -E 'lock|coppice' || :
            find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort""";

    private static final String HOLD_IF_MOVED = "if [ -e moved ]; then " + ScriptPause.HOLD + "; fi";

    @AutoClose
    final Installation user = new Installation();

    /** Returns an attempt that changes files in every way, and whose last file is {@code z.last}. */
    private static String everyKindOfChange(Project project) {
        project.sh("""
                mkdir -p gone/deep to-link; echo 1 >gone/deep/file; echo 2 >to-link/file; echo 3 >to-folder; ln -s config link
                echo 4 >"$(printf 'caf\\351 %%20')"; echo 5 >mode; echo 9 >old.last
                git add .; git commit -qm Files; chmod 700 gone
                echo mine >>README.md; echo staged >staged; git add staged; echo untracked >untracked""");
        return project.run("""
                echo changed >config; rm -r gone to-link to-folder link; chmod +x mode; echo 6 >caf*
                ln -s ../outside to-link; ln -s README.md link; mkdir -p to-folder new/deep
                echo 7 >to-folder/file; echo 8 >new/deep/file; mv old.last z.last""");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo '*.last filter=f' >.git/info/attributes; git config filter.f.smudge false; git config filter.f.clean cat",
                "touch .git/refs/heads/main.lock"
            })
    void aFailureHalfWayLeavesTheCheckoutAsItWas(String trouble) {
        Project project = Project.of(user);
        String id = everyKindOfChange(project);
        Path outside = user.home().resolve("outside/file");
        user.write(outside, "not the repository's\n");
        project.sh("git config filter.f.required true; " + trouble);
        String before = project.sh(STATE);

        assertThat(project.refused(id)).contains("your checkout is as it was");

        assertThat(project.sh(STATE)).isEqualTo(before);
        assertThat(outside).hasContent("not the repository's");
        project.sh("rm -f .git/info/attributes .git/refs/heads/main.lock");
        project.accept(id);
        assertThat(project.sh("git status --porcelain")).isEqualTo("M README.md\nA  staged\n?? untracked");
    }

    @Test
    void aFullDiskUnderTheCheckoutLeavesItAsItWas() {
        Path small = user.home().resolve("small");
        long pid =
                MountedServer.start(user, "mkdir small; mount -t tmpfs -o size=2m small small; cp -a project small/");
        Repository inside = new Repository(user, small.resolve("project"));
        Project project = new Project(user, inside);
        String enter = "cd /proc/" + pid + "/root" + inside.path() + "; export GIT_DIR=.git GIT_WORK_TREE=.\n";
        String id = project.run("echo changed >README.md; yes | head -c 3000000 >z.last");
        String state = "cat README.md; ls -A; cksum .git/index .git/refs/heads/main";
        String before = user.repository().sh(enter + state);

        assertThat(project.tryAccept(id).path("message").asText()).contains("your checkout is as it was");

        assertThat(user.repository().sh(enter + state)).isEqualTo(before);
    }

    @Test
    void aFilterThatHangsIsCancelledAndUndone() {
        Project project = Project.of(user);
        String id = everyKindOfChange(project);
        project.sh("""
                echo '*.last filter=f' >.git/info/attributes; git config filter.f.clean cat
                git config filter.f.smudge 'echo $$ >~/pid; mv ~/pid ~/hanging; exec sleep 86400'""");
        String before = project.sh(STATE);
        project.beginAccept(id);
        Waiting.eventually().until(() -> Files.exists(user.home().resolve("hanging")));

        user.coppice("cancel", id).ok();

        assertThat(project.review(id).path("message").asText()).contains("cancelled");
        assertThat(project.sh(STATE)).isEqualTo(before);
        awaitEndOfHangingProcess();
    }

    private void awaitEndOfHangingProcess() {
        long pid =
                Long.parseLong(user.exec("cat", user.home().resolve("hanging").toString())
                        .ok()
                        .out()
                        .strip());
        Waiting.eventually().until(() -> !Processes.runs(pid));
    }

    @Test
    void aFileThatTheUserSavesMeanwhileIsNotLost() {
        Project project = Project.of(user);
        String id = project.run("echo agent >config; echo 1 >m.last; echo agent >new");
        project.sh(
                "echo '*.last filter=f' >.git/info/attributes; git config filter.f.smudge 'touch ~/hanging; sleep 86400'");
        project.beginAccept(id);
        Waiting.eventually().until(() -> Files.exists(user.home().resolve("hanging")));
        project.sh("echo mine >new; echo saved >draft; mv draft config");

        user.coppice("cancel", id).ok();

        String folder = project.review(id).path("message").asText().replaceFirst(".* are now in ", "");
        assertThat(project.sh("git status --porcelain; cd " + folder + "; cat config new"))
                .isEqualTo("saved\nmine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "stop --now", "stop"})
    void aCheckThatHangsIsEndedAndSoIsAnAcceptBehindIt(String command) {
        Project project = Project.of(user);
        String id = project.run("echo 1 >one", "check", HOLD_IF_MOVED);
        String behind = project.run("echo 2 >two");
        project.sh("touch moved; git add .; git commit -qm Moved");
        project.beginAccept(id);
        new ScriptPause(user).await(1);
        project.beginAccept(behind);

        if (command.equals("cancel")) {
            user.coppice("cancel", behind).ok();
            assertThat(project.review(behind).path("message").asText()).contains("cancelled");
            user.coppice("cancel", id).ok();
        } else {
            user.coppice(command.split(" ")).ok();
        }

        assertThat(new ScriptPause(user).held()).isEmpty();
        assertThat(project.review(id).path("message").asText()).contains("cancelled");
        assertThat(project.review(behind).path("message").asText()).contains("cancelled");
        assertThat(project.attempt(id).path("state").asText()).isEqualTo("done");
        assertThat(project.sh("git log -1 --format=%s; git for-each-ref refs/coppice/arriving"))
                .isEqualTo("Moved");
        project.accept(id, "skipCheck", true);
    }

    @Test
    void aPushThatHangsIsCancelled() {
        Project project = Project.of(user);
        user.write(user.home().resolve(".local/bin/gh"), "#!/bin/sh\n");
        project.sh("""
                git init -q --bare ../remote; git remote add origin ../remote
                git config remote.origin.receivepack 'echo $$ >~/pid; mv ~/pid ~/hanging; exec sleep 86400; :'""");
        String id = project.run("echo 1 >one");
        Running accepting = user.start("accept", id, "--pr");
        Waiting.eventually().until(() -> Files.exists(user.home().resolve("hanging")));

        user.coppice("cancel", id).ok();

        assertThat(accepting.finish().refusal(1)).contains("cancelled");
        awaitEndOfHangingProcess();
    }

    @Test
    void aDataDiskThatFillsDuringTheCheckHoldsNothingForEver() {
        long pid = MountedServer.start(user, """
                mount -t tmpfs -o size=24m small "$COPPICE_HOME"
                printf 'port: 0\\nminFreeDisk: 1MiB\\n' >"$COPPICE_HOME/config.yaml"
                """);
        String data = "/proc/" + pid + "/root" + user.data();
        user.export("COPPICE_HOME", data);
        Project project = Project.of(user);
        String id = project.run("echo 1 >one", "check", HOLD_IF_MOVED);
        project.sh("touch moved; git add .; git commit -qm Moved");
        project.beginAccept(id);
        new ScriptPause(user).await(1);

        user.exec("dd", "if=/dev/zero", "of=" + data + "/filler", "bs=4k").exits(1);
        new ScriptPause(user).release(1);
        Waiting.eventually().until(() -> !Files.exists(Path.of(data, "attempts", id + "-check")));
        user.exec("rm", data + "/filler").ok();

        boolean accepted = project.review(id).path("state").asText().equals("accepted");
        assertThat(project.files("main").containsKey("one")).isEqualTo(accepted);
        project.accept(id, "skipCheck", true);
        assertThat(project.files("main")).containsKey("one");
    }
}
