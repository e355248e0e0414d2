package dev.coppice.orchestrator.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerLogTrimmerTest {
    @TempDir
    Path folder;

    @Test
    void keepsThreeOlderLogsWhileTheProcessGoesOnWriting() throws IOException {
        Path file = folder.resolve("server.log");
        ServerLogTrimmer log = new ServerLogTrimmer(file);
        try (OutputStream output = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            for (int round = 1; round <= 5; round++) {
                output.write(Integer.toString(round)
                        .repeat((int) ServerLogTrimmer.LARGEST)
                        .getBytes(UTF_8));
                log.rotateIfLarge();
            }
            output.write("the latest\n".getBytes(UTF_8));
            log.rotateIfLarge();
        }

        assertThat(file).hasContent("the latest\n");
        assertThat(FileTrees.children(folder)).hasSize(4);
        assertThat(folder.resolve("server.log.1"))
                .hasSize(ServerLogTrimmer.LARGEST)
                .content()
                .startsWith("5");
        assertThat(folder.resolve("server.log.3"))
                .hasSize(ServerLogTrimmer.LARGEST)
                .content()
                .startsWith("3");
    }
}
