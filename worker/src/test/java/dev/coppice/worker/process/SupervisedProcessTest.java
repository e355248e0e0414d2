package dev.coppice.worker.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SupervisedProcessTest {
    private static final Duration LONG = Duration.ofMinutes(3);

    @TempDir
    Path folder;

    @Test
    void anExitCodeThatCannotBeWrittenIsKnownAllTheSame() throws Exception {
        Files.createDirectory(folder.resolve("exit"));
        SupervisedProcess process = new SupervisedProcess(folder);

        process.start(
                new SandboxLaunch(
                        List.of("sh", "-c", "echo exit-code >&4; exit 7"),
                        Map.of(),
                        Path.of("/dev/null"),
                        LONG,
                        LONG,
                        1000,
                        false),
                ProgramFinder.SYSTEM_PATH);

        assertThat(process.poll(LONG).orElseThrow())
                .isInstanceOfSatisfying(
                        SupervisedProcess.Exit.Ended.class,
                        ended -> assertThat(ended.code()).isEqualTo(7));
    }
}
