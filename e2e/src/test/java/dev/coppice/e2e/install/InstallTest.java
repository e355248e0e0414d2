package dev.coppice.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Jdk;
import dev.coppice.e2e.harness.MavenMirror;
import dev.coppice.e2e.harness.McpClient;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Each way to install, as an ordinary user, with spaces in every path and a data folder too long for a socket. */
@Order(1)
class InstallTest {
    private static final String VERSION = System.getProperty("coppice.version");

    @AutoClose
    final Installation user = new Installation(Account.ORDINARY);

    private final Repository project = user.emptyRepository("my project");
    private final Path programs = user.home().resolve("my programs");
    private final Path data = user.home().resolve("my data/" + "much too long ".repeat(8) + "for a socket");

    @BeforeEach
    void prepare() {
        project.commit("Makefile", "");
        user.write(data.resolve("config.yaml"), "port: 0\n");
        user.export("COPPICE_HOME", data.toString());
        user.export("PROGRAMS", programs.toString());
        project.sh("mkdir -p \"$PROGRAMS\" ~/.local/bin");
    }

    private Result sh(String script) {
        return user.start(project.path(), new byte[0], List.of("bash", "-ec", script))
                .finish();
    }

    private void unpackTarball() {
        project.sh("tar -xf '" + Product.release("coppice-" + VERSION + ".tar.gz") + "' -C \"$PROGRAMS\"");
        project.sh("ln -s \"$PROGRAMS\"/coppice-*/bin/coppice ~/.local/bin/");
    }

    private void runsATaskOn(int version) throws IOException {
        Path java = Jdk.home(version);
        user.export("JAVA_HOME", java.toString());

        Result run = sh("coppice run --json --agent shell 'echo made >note' --check 'test -s note'")
                .ok();

        assertThat(project.read(run.json().at("/attempts/0"), "note")).isEqualTo("made");
        assertThat(project.sh("readlink /proc/" + user.server().path("pid") + "/exe"))
                .isEqualTo(java.resolve("bin/java").toRealPath().toString());
        servesMcp(user.home().resolve(".local/bin/coppice"));
        Result stop = sh("coppice stop").ok();
        assertThat(run.err() + stop.err() + project.sh("cat \"$COPPICE_HOME/run/server.log\""))
                .doesNotContainIgnoringCase("warn");
    }

    private void servesMcp(Path launcher) {
        try (McpClient client = new McpClient(user, launcher)) {
            assertThat(client.tools()).containsKey("add_task");
            assertThat(client.refusal("show_task", "id", "none")).contains("not an id");
        }
    }

    @Test
    void theTarballRunsATaskOnJava25() throws IOException {
        unpackTarball();

        runsATaskOn(25);
    }

    @Test
    void aCloneBuildsItselfAndRunsATask() throws IOException {
        project.sh("""
                mkdir ~/origin && cd ~/origin && tar -xf '%s'
                git init -q && git add -A && git commit -qm Sources
                git clone -q "file://$PWD" "$PROGRAMS/a clone"
                ln -s "$PROGRAMS/a clone/bin/coppice" ~/.local/bin/
                """.formatted(Product.sources()));
        String maven =
                Path.of(System.getProperty("coppice.mavenHome")).resolve("bin").toString();
        project.sh("command -v mvn || ln -s '" + maven + "/mvn' ~/.local/bin/");
        // The build that runs these tests stands for the older JDKs.
        boolean has25 = !"none".equals(System.getenv("COPPICE_JAVA_25"));
        user.export("JAVA_HOME", Jdk.home(has25 ? 25 : 17).toString());
        try (MavenMirror mirror = new MavenMirror(user)) {
            Result first = sh("coppice --version").ok();
            assertThat(first.out()).isEqualTo("coppice " + VERSION + "\n");
            assertThat(first.err()).doesNotContainIgnoringCase("warn");
        }
        assertThat(
                        project.sh(
                                "cd \"$PROGRAMS/a clone\"; git status --short; find ./*/target -name '*.deb' -o -name '*.tar.gz'"))
                .isEmpty();

        runsATaskOn(17);
        runsATaskOn(25);
    }

    @Test
    void theDebInstallsRunsAndLeavesNothing() {
        Path deb = Product.release("coppice_" + VERSION + "_all.deb");
        String dpkg =
                "PATH=$PATH:/usr/sbin:/sbin dpkg --root \"$PROGRAMS\" --log /dev/null --force-not-root,script-chrootless,depends ";
        assertThat(project.sh("dpkg-deb -f '" + deb + "' Depends"))
                .contains("jre-headless", "git", "bubblewrap", "socat");

        project.sh(dpkg + "-i '" + deb + "'");

        assertThat(project.sh("\"$PROGRAMS/usr/bin/coppice\" --version")).isEqualTo("coppice " + VERSION);
        servesMcp(programs.resolve("usr/bin/coppice"));
        assertThat(project.sh("cd \"$PROGRAMS/usr\"; find . -type f").lines())
                .contains(
                        "./lib/coppice/lib/classes.jsa",
                        "./lib/systemd/user/coppice.service",
                        "./share/bash-completion/completions/coppice",
                        "./share/zsh/vendor-completions/_coppice",
                        "./share/fish/vendor_completions.d/coppice.fish",
                        "./share/man/man1/coppice-run.1.gz",
                        "./share/coppice/schemas/config.schema.json",
                        "./share/doc/coppice/CHANGELOG.md",
                        "./share/doc/coppice/docs/install.md");
        project.sh(dpkg + "--purge coppice");
        assertThat(programs.resolve("usr")).doesNotExist();
    }

    @Test
    void theTarballSaysHowToReplaceAnOlderServerAndThenRunsATaskOnJava17() throws IOException {
        unpackTarball();
        project.sh("""
                cd "$PROGRAMS" && cp -R coppice-* old && jar=$JAVA_HOME/bin/jar
                echo 'Implementation-Version: 0.0.9' >manifest && "$jar" -ufm old/lib/coppice.jar manifest
                old/bin/coppice list
                """);

        assertThat(sh("coppice add --agent shell true").refusal(3)).contains("0.0.9", VERSION, "`coppice stop`");
        sh("coppice stop").ok();
        runsATaskOn(17);
    }

    @Test
    void aJavaThatIsTooOldIsPassedOver() {
        Path old = user.home().resolve("java 11");
        user.write(old.resolve("bin/java"), "#!/bin/sh\nexit 9\n");
        user.write(old.resolve("release"), "IMPLEMENTOR=\"Any\"\nJAVA_VERSION=\"11.0.2\"\n");
        project.sh("ln -s \"$JAVA_HOME/bin/java\" ~/.local/bin/");
        user.export("JAVA_HOME", old.toString());

        assertThat(user.coppice("--version").ok().out()).contains(VERSION);
    }
}
