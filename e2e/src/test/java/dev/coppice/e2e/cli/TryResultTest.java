package dev.coppice.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code coppice shell ID}. */
class TryResultTest {
    @AutoClose
    final Installation user = new Installation();

    final Repository repository = user.repository();

    @Test
    void aResultHasItsSetupAndServicesAndKeepsNothing() {
        repository.commit(".gitignore", "built\n");
        repository.commit(
                ".coppice.yaml", "services: {db: {run: 'echo up >/tmp/db; sleep 1000', ready: test -s /tmp/db}}\n");
        JsonNode result = user.run("echo result >one", "--setup", "ls >built");
        String id = result.path("id").asText();

        Result shell = user.coppice(
                "shell",
                id,
                "--",
                "sh",
                "-c",
                "cat one /tmp/db; grep -x one built; git rm -q one; git commit -qm Gone; exit 7");

        assertThat(shell.exits(7).out()).isEqualTo("result\nup\none\n");
        assertThat(repository.read(result, "one")).isEqualTo("result");
        assertThat(user.coppice("shell", id, "--setup", "echo other >built", "--", "cat", "built")
                        .ok()
                        .out())
                .isEqualTo("other\n");
        assertThat(user.sandboxLeftovers()).isEmpty();
    }

    @Test
    void withoutSetupItHasWhatTheAgentInstalled() {
        String id = user.run("echo node_modules >.gitignore; mkdir node_modules; echo lib >node_modules/a")
                .path("id")
                .asText();

        assertThat(user.coppice("shell", id, "--", "cat", "node_modules/a").ok().out())
                .isEqualTo("lib\n");
    }

    @Test
    void aPublishedPortCarriesLargeAnswersToManyAtOnceAndEndsWithTheShell() throws IOException {
        String id = user.run("seq 300000 >numbers").path("id").asText();
        int port;
        try (ServerSocket taken = new ServerSocket(Loopback.freePort(), 1, InetAddress.getLoopbackAddress())) {
            port = taken.getLocalPort();
            assertThat(user.coppice("shell", id, "--publish", port + ":3000", "--", "true")
                            .refusal(3))
                    .contains("cannot listen on port " + port);
        }
        String expected = IntStream.rangeClosed(1, 300_000)
                .mapToObj(number -> number + "\n")
                .collect(Collectors.joining());

        Running shell = user.start(
                "shell",
                id,
                "--publish",
                port + ":3000",
                "--",
                "socat",
                "-U",
                "TCP4-LISTEN:3000,fork,backlog=64",
                "OPEN:numbers");

        Waiting.eventually().ignoreExceptions().until(() -> !read(port).isEmpty());
        assertThat(IntStream.range(0, 12)
                        .parallel()
                        .mapToObj(client -> read(port).equals(expected)))
                .containsOnly(true);
        shell.signal("KILL");
        Waiting.eventually()
                .untilAsserted(() -> assertThat(user.sandboxLeftovers()).isEmpty());
    }

    @Test
    void mistakesAreNamed() {
        String id = user.run("true").path("id").asText();

        assertThat(user.coppice("shell", id, "--", "true").refusal(2)).contains("has no result");
        assertThat(user.coppice("shell", "--publish", "80", "--", "true").refusal(2))
                .contains("from 1024");
        assertThat(user.coppice("shell", "--publish", "3000", "--network", "host", "--", "true")
                        .refusal(2))
                .contains("leave out --publish");
    }

    private static String read(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
