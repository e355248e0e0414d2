package dev.coppice.e2e.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code doctor} in a repository, and its trial of the repository's commands. */
class DoctorRepositoryTest {
    private Installation user;
    private Repository repository;

    @BeforeEach
    void install() {
        user = new Installation();
        repository = user.repository();
        user.export("PWD", repository.path().toString());
    }

    @AfterEach
    void remove() {
        user.close();
    }

    @Test
    void namesProgramsThatAreNotInstalledAndABrokenFile() {
        repository.commit("uv.lock", "");
        assertThat(user.coppice("init").ok().err()).contains("uv is not on your PATH");
        assertThat(user.coppice("doctor").ok().out()).containsPattern("warning +setup +uv is not on your PATH");

        repository.write(".coppice.yaml", "services:\n  db: {ready: 'true'}");
        assertThat(user.coppice("doctor").ok().out()).contains("would be refused", "line 2", "run");
    }

    @Test
    void explainsAFailureByWhatWasHiddenOrRefusedWithLinesThatFixIt() {
        repository.sh(
                "mkdir ../common; touch ../common/package.json; echo 1 >../common/rules.mk; echo 2 >local.cfg; echo local.cfg >.gitignore");
        repository.write(".coppice.yaml", """
            setup: touch made
            services: {idle: {run: sleep 600}}
            check: |
              status=0; curl -sf http://packages.test/
              cat ../common/rules.mk || status=1; cat local.cfg || status=1; test -n "$SHOP_MODE" && exit $status
            """);
        user.export("SHOP_MODE", "testing").configure("profile: strict");

        String failed = user.coppice("doctor", "--run").exits(3).out();

        assertThat(failed)
                .contains(
                        "the check exited with code 1",
                        "sandbox: {mounts: ['~/common']}",
                        "sandbox: {include: ['/local.cfg']}",
                        "sandbox: {allow: ['packages.test']}",
                        "{SHOP_MODE: {env: SHOP_MODE}}");
        user.configure(
                "profile: strict\nsandbox: {mounts: ['~/common'], include: ['/local.cfg'], secrets: {SHOP_MODE: {env: SHOP_MODE}}}");
        assertThat(user.coppice("doctor", "--run").ok().out())
                .contains("passed on the base: setup, the service idle, the check");
        assertThat(repository.resultBranches()).isEmpty();
    }

    @Test
    void anOldGitIsRefusedAtStartUpAndByDoctor() {
        user.server();
        user.write(
                user.home().resolve("old/git"),
                "#!/bin/sh\n[ \"$1\" != --version ] || exec echo git version 2.34.1\nexec /usr/bin/git \"$@\"");
        user.export("PATH", user.home().resolve("old") + ":/usr/bin:/bin");
        String cause = "needs git 2.38 or later, and " + user.home().resolve("old/git") + " is 2.34.1";

        assertThat(user.coppice("doctor").exits(3).out()).contains(cause, "newer");
        assertThat(user.coppice("add", "--agent", "shell", "true").refusal(3)).contains(cause);
        user.coppice("stop").ok();
        assertThat(user.coppice("list").refusal(3)).contains(cause);
    }

    @Test
    void theBubblewrapOfUbuntu2204WorksAndAnOlderOneIsRefused() {
        String script =
                "#!/bin/sh\ncase \" $* \" in ' --version ') echo bubblewrap %s ;; *' --size '* | *' --overlay'*) echo bwrap: Unknown option >&2; exit 1 ;; *) exec /usr/bin/bwrap \"$@\" ;; esac";
        user.write(user.home().resolve(".cache/ms-playwright/chrome"), "browser");
        user.write(user.home().resolve(".local/bin/bwrap"), script.formatted("0.6.1"));
        assertThat(repository.read(user.run("cp ~/.cache/ms-playwright/chrome seen"), "seen"))
                .isEqualTo("browser");

        user.write(user.home().resolve(".local/bin/bwrap"), script.formatted("0.4.1"));
        assertThat(user.coppice("doctor").exits(3).out()).contains("needs bubblewrap 0.6 or later");
    }
}
