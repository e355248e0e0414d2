package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Job;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The seccomp filter refuses what it lists, and leaves debuggers, nested sandboxes and browsers working. */
class SystemCallsTest {
    @AutoClose
    private static final Installation USER = new Installation(Account.ORDINARY);

    // The arguments are invalid, so a call that passed the filter would do nothing and give another error.
    @Test
    void deniedCallsFailWithTheirOwnErrors() {
        String output = Job.queue(USER, """
                perl - <<'END'
                $arm = `uname -m` =~ /aarch64/;
                for (['add_key', 248, 217], ['request_key', 249, 218], ['keyctl', 250, 219, -1], ['syslog', 103, 116, -1],
                    ['bpf', 321, 280, -1], ['userfaultfd', 323, 282, -1], ['perf_event_open', 298, 241],
                    ['io_uring_setup', 425, 425], ['open_by_handle_at', 304, 265, -1],
                    ['TIOCSTI', 16, 29, -1, 0x5412], ['TIOCSTI+high', 16, 29, -1, 0x100005412],
                    ['TIOCLINUX', 16, 29, -1, 0x541C], ['vsock', 41, 198, 40, -1],
                    ['other-ioctl', 16, 29, -1, 0x5413], ['other-socket', 41, 198, 1, -1]) {
                  ($name, $x86, $aarch64, @arguments) = @$_;
                  syscall($arm ? $aarch64 : $x86, @arguments, (0) x (6 - @arguments));
                  print "$name ", $! + 0, "\\n";
                }
                END
                grep -E '^(Seccomp|NoNewPrivs):' /proc/self/status | tr -d '\\t'
                """).output();

        assertThat(output.lines())
                .containsExactly(
                        "add_key 1",
                        "request_key 1",
                        "keyctl 1",
                        "syslog 1",
                        "bpf 1",
                        "userfaultfd 1",
                        "perf_event_open 1",
                        "io_uring_setup 38",
                        "open_by_handle_at 1",
                        "TIOCSTI 1",
                        "TIOCSTI+high 1",
                        "TIOCLINUX 1",
                        "vsock 1",
                        "other-ioctl 9",
                        "other-socket 22",
                        "NoNewPrivs:1",
                        "Seccomp:2");
    }

    @Test
    void aProcessCanBeTraced() {
        assertThat(Job.queue(USER, """
                perl -e '$ptrace = `uname -m` =~ /aarch64/ ? 117 : 101;
                  $child = fork or exec "sleep", 60;
                  print "attach ", syscall($ptrace, 16, $child, 0, 0), "\\n"; kill 9, $child'
                """).output()).isEqualTo("attach 0\n");
    }

    @Test
    void aSandboxCanStartInside() {
        assertThat(Job.queue(USER, "bwrap --unshare-user --unshare-net --uid 7 --ro-bind / / id -u")
                        .output())
                .isEqualTo("7\n");
    }

    @Test
    void headlessChromiumRunsAPageWithItsOwnSandboxOn() {
        String chromium = Objects.requireNonNullElse(System.getenv("COPPICE_CHROMIUM"), "/usr/bin/chromium");
        try (Installation user = new Installation()
                .configure("sandbox: {network: none, mounts: ['%s']}"
                        .formatted(Path.of(chromium).getParent()))) {
            assertThat(Job.queue(user, """
                    echo '<body><script>document.write("sum " + (40 + 2))</script>' >page.html
                    '%s' --headless --no-proxy-server --disable-gpu --dump-dom file:///workspace/page.html
                    """.formatted(chromium)).output()).contains("sum 42");
        }
    }
}
