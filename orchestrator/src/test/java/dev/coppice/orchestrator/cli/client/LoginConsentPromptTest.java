package dev.coppice.orchestrator.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginConsentPromptTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "# Mine\nport: 0",
                "useLogins:\n",
                "useLogins: # asked\n    codex: false\nport: 0\n",
                "useLogins: {}\n",
                "useLogins: {codex: false}\n"
            })
    void theAnswerJoinsTheFileAndTheRestStays(String before, @TempDir Path folder) throws IOException {
        String after = LoginConsentPrompt.withAnswer(before, "claude", true);
        Files.writeString(folder.resolve("config.yaml"), after);

        Map<String, Boolean> answers = new ConfigLoader(new CoppiceFolders(folder, folder, folder))
                .current()
                .useLogins();

        assertThat(answers)
                .isEqualTo(before.contains("codex") ? Map.of("claude", true, "codex", false) : Map.of("claude", true));
        assertThat(after.contains("#")).isEqualTo(before.contains("#"));
    }
}
