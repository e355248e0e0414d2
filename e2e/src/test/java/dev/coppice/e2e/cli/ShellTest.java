package dev.coppice.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.Tmux;
import dev.coppice.e2e.harness.Waiting;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellTest {
    private final Installation user = new Installation(Account.ORDINARY);

    @AfterEach
    void close() {
        user.close();
    }

    @Test
    void passesStreamsAndExitCodeAndKeepsNothing() {
        String refs = user.repository().git("for-each-ref");
        String script =
                "cat README.md made /dev/stdin; echo problem >/dev/stderr; git add -A; git commit -qm x; exit 7";

        Result result = user.start(
                        "typed\n".getBytes(UTF_8),
                        "shell",
                        "--setup",
                        "echo set up | tee made",
                        "--",
                        "sh",
                        "-c",
                        script)
                .finish()
                .exits(7);

        assertThat(result.out()).isEqualTo("A project.\nset up\ntyped\n");
        assertThat(result.err()).endsWith("set up\nproblem\n");
        assertThat(user.repository().git("for-each-ref")).isEqualTo(refs);
        assertThat(user.data().resolve("attempts")).isEmptyDirectory();
        assertThat(user.sandboxLeftovers()).isEmpty();
        assertThat(user.api("GET", "/tasks", "").strip()).isEqualTo("[]");
    }

    @Test
    void isTheSandboxThatATaskGets() {
        String describe =
                "{ cut -d' ' -f5,6 /proc/self/mountinfo; env | grep -v '^COPPICE_ATTEMPT=\\|^_=\\|^SHLVL=' | sed s/$HOSTNAME// | sort;"
                        + " grep 'Seccomp\\|Cap' /proc/self/status; ulimit -u; id; }";

        String inShell =
                user.coppice("shell", "--", "bash", "-c", describe).ok().out();

        assertThat(inShell.strip())
                .contains(user.repository().path() + " rw")
                .isEqualTo(user.repository().read(user.run(describe + " >seen"), "seen"));
    }

    @Test
    void cannotWriteToTheFileThatIsItsInput() {
        Path input = user.home().resolve("input");
        user.write(input, "mine\n");

        user.exec(
                        "sh",
                        "-c",
                        "\"$0\" shell --repo \"$1\" -- sh -c 'echo yours >/proc/self/fd/0' <\"$2\"",
                        Product.launcher().toString(),
                        user.repository().path().toString(),
                        input.toString())
                .ok();

        assertThat(input).hasContent("mine");
    }

    @ParameterizedTest
    @CsvSource({"KILL", "INT"})
    void leavesNothingWhenTheCommandLineIsEnded(String signal) {
        Running shell = user.start("shell", "--", "sh", "-c", "trap '' TERM; setsid sleep 1000 & echo up; sleep 1000");
        Waiting.eventually()
                .until(() -> shell.out().contains("up") || !shell.handle().isAlive());
        Waiting.eventually().untilAsserted(() -> assertThat(user.leftovers()).contains("sleep 1000"));

        shell.signal(signal);

        Waiting.eventually().untilAsserted(() -> {
            assertThat(user.leftovers()).isEmpty();
            assertThat(user.data().resolve("attempts")).isEmptyDirectory();
        });
    }

    @Test
    void namesRefusedHostsAndPassedLimits() {
        user.configure("sandbox: {limits: {processes: 20}}");

        Result result = user.coppice(
                        "shell",
                        "--network",
                        "none",
                        "--",
                        "bash",
                        "-c",
                        "curl -s http://refused.test/; for i in {1..30}; do sleep 1000 & done; wait")
                .exits(1);

        assertThat(result.err()).contains("refused hosts: refused.test", "the command passed the process limit of 20");
    }

    @Test
    void failedSetupRunsNoCommand() {
        Result result = user.coppice("shell", "--setup", "echo broken; exit 4", "--", "echo", "ran")
                .exits(1);

        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("broken", "setup exited");
    }

    @Test
    void namesAProgramThatIsMissing() {
        assertThat(user.coppice("shell", "--", "absent").refusal(127)).contains("no program absent");
    }

    @Test
    void printsSecretsByNameOnly() {
        user.configure("sandbox: {secrets: {DEPLOY: {env: MADE_UP}}}");
        assertThat(user.coppice("shell", "--", "true").refusal(2)).contains("MADE_UP is not set");
        user.export("MADE_UP", "made-up-value");

        assertThat(user.coppice("shell", "--print").ok().out())
                .contains("DEPLOY (secret)", "bwrap --unshare-all", "--seccomp 5")
                .doesNotContain("made-up-value");
        assertThat(user.coppice("shell", "--", "printenv", "DEPLOY").ok().out()).isEqualTo("made-up-value\n");
    }

    @Test
    void tracedLinesCanBePastedIntoAProfile() {
        user.write(user.home().resolve("it's: data"), "wanted\n");
        user.write(user.home().resolve(".ssh/id_rsa"), "made-up key\n");
        user.write(user.home().resolve("two\nlines"), "odd\n");
        String script = "cd; cat \"it's: data\" ~/\"it's: data\" ~/.ssh/id_rsa ~/absent ~/'two\nlines' 2>/dev/null";

        String lines = user.coppice("shell", "--trace", "--", "sh", "-c", script)
                .exits(1)
                .err();

        assertThat(lines).contains("Warning", "  # - '~/.ssh/id_rsa'").doesNotContain("absent", "two");
        user.write(user.data().resolve("profiles/pasted.yaml"), lines);
        assertThat(user.coppice("shell", "--profile", "pasted", "--", "sh", "-c", script)
                        .out())
                .isEqualTo("wanted\nwanted\n");
    }

    @Test
    void traceSaysWhenStraceIsMissing() {
        Path bin = user.home().resolve(".local/bin");
        user.exec("mkdir", "-p", bin.toString()).ok();
        user.exec("ln", "-s", "/usr/bin/readlink", bin.toString()).ok();

        Result result =
                user.exec("env", "PATH=" + bin, Product.launcher().toString(), "shell", "--trace", "--", "true");

        assertThat(result.refusal(3)).contains("install strace");
    }

    @Test
    void aTerminalHasJobControlAndFollowsTheWindow() {
        try (Tmux tmux = new Tmux(user)) {
            tmux.type("before=$(stty -g); " + Product.launcher()
                    + " shell; echo code $?; [ $(stty -g) = $before ] && echo rest''ored");
            tmux.see("bash-");
            tmux.type("stty size");
            tmux.see("50 100");
            tmux.run("resize-window", "-x", "90", "-y", "40");
            tmux.type("until [ \"$(stty size)\" = '40 90' ]; do sleep 0.1; done; echo re''sized");
            tmux.see("resized");

            tmux.type("sh -c 'echo run\"\"ning; exec sleep 1000'");
            tmux.see("running");
            tmux.run("send-keys", "C-z");
            tmux.see("Stopped");
            tmux.type("fg");
            Waiting.eventually()
                    .until(() -> user.attemptProcesses().stream()
                            .anyMatch(process -> Processes.commandLine(process).equals("sleep 1000")
                                    && Processes.read(process.pid(), "status").contains("State:\tS")));
            tmux.run("send-keys", "C-c");
            Waiting.eventually().until(() -> !user.leftovers().contains("sleep 1000"));
            tmux.type("echo status $?");
            tmux.see("status 130");

            tmux.type("perl -e '$key = \"x\"; ioctl(STDIN, 0x5412, $key) or print \"typing: $!\\n\"'");
            tmux.see("typing: Operation not permitted");
            tmux.type("exit 5");
            tmux.see("code 5");
            tmux.see("restored");
        }
    }
}
