package dev.coppice.orchestrator.cli.input;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileOrStdinReaderTest {
    @ParameterizedTest
    @ValueSource(strings = {"Zoë\n  b", "Zoë\n  b\n", "Zoë\r\n  b \r\n\r\n", "Zoë\r  b\n   \n"})
    void aPromptFileIsTheSameHoweverItEnds(String text, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("task.md"), text, StandardCharsets.UTF_16);

        assertThat(FileOrStdinReader.prompt(null, file.toString())).isEqualTo("Zoë\n  b");
    }
}
