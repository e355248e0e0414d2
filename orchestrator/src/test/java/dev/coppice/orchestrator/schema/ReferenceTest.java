package dev.coppice.orchestrator.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ReferenceTest {
    @Test
    void theReferenceSaysWhatTheTypesSay() throws IOException {
        String current = ReferencePage.text();
        Files.writeString(Path.of("target/reference.md"), current);

        assertThat(Files.readString(Path.of("../docs/reference.md")))
                .withFailMessage("docs/reference.md is stale; run: cp orchestrator/target/reference.md docs/")
                .isEqualTo(current);
    }

    @Test
    void everyEntryIsDescribed() throws IOException {
        assertThat(ReferencePage.text().lines())
                .anyMatch(line -> line.startsWith("- `parallel` (default `4`): "))
                .noneMatch(line -> line.endsWith(": "));
    }
}
