package dev.coppice.orchestrator.config.secret;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.orchestrator.config.command.ConfiguredCommandRunner;
import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretSourceTest {
    @TempDir
    Path home;

    private Map<String, String> environment() {
        return Map.of("HOME", home.toString(), "PATH", "/usr/bin:/bin", "KEY", " k\n", "BLANK", " ");
    }

    @Test
    void readsVariablesFilesAndCommands() throws Exception {
        Files.writeString(home.resolve("key"), "from-file\r\n", UTF_16);
        assertThat(new SecretSource("KEY", null, null).read(environment())).contains("k");
        assertThat(new SecretSource("BLANK", null, null).read(environment())).isEmpty();
        assertThat(new SecretSource("UNSET", null, null).read(environment())).isEmpty();
        assertThat(new SecretSource(null, "~/key", null).read(environment())).contains("from-file");
        assertThat(new SecretSource(null, null, "cat; echo $(ls) $LC_ALL").read(environment()))
                .contains("key");
        assertThatThrownBy(() -> new SecretSource(null, "~/none", null).read(environment()))
                .hasMessageContaining("the file ~/none is missing");
    }

    @ParameterizedTest
    @CsvSource({
        "echo hunter2; echo hunter2 >&2; exit 4, exited with code 4",
        "KEY=hunter2 true, gives nothing",
        "head -c 1000000 /dev/zero, 64 KiB"
    })
    void aFailingCommandIsExplainedWithoutTheValue(String command, String explanation) {
        assertThatThrownBy(() -> new SecretSource(null, null, command).read(environment()))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(explanation)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aCommandThatOverrunsIsKilledWithItsChildren() throws Exception {
        String script = "(sleep 300 & echo $! >> pids); setsid sleep 300 & echo $! >> pids; wait";
        assertThatThrownBy(() ->
                        ConfiguredCommandRunner.run(script, environment(), new byte[1 << 20], Duration.ofSeconds(3)))
                .isInstanceOf(TimeoutException.class);
        List<String> pids = Files.readAllLines(home.resolve("pids"));
        assertThat(pids).hasSize(2);
        // A zombie, which some containers never reap, has no working directory.
        await().until(() -> pids.stream().noneMatch(pid -> Files.exists(Path.of("/proc", pid, "cwd"))));
    }
}
