package dev.coppice.orchestrator.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.Folders;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TemplateJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemplatesTest {
    @TempDir
    Path folder;

    private TaskRequest apply(Map<String, ?> request) {
        Settings settings = new Settings(new Folders(folder, folder, folder));
        return settings.templates().apply(TaskRequest.of(request), settings.current());
    }

    @Test
    void everyBuiltInTemplateFillsAllItsBlanks() {
        List<TemplateJson> templates =
                new Settings(new Folders(folder, folder, folder)).templates().list();

        assertThat(templates)
                .extracting(TemplateJson::name)
                .containsExactly("add-tests", "fix-tests", "review", "upgrade-dependencies");
        for (TemplateJson template : templates) {
            Map<String, String> parameters = template.parameters().stream()
                    .collect(Collectors.toMap(TemplateJson.Parameter::name, parameter -> "VALUE"));
            assertThat(Json.write(apply(Map.of("template", template.name(), "parameters", parameters))))
                    .contains("VALUE")
                    .doesNotContain("{{");
        }
    }

    @Test
    void optionsWinAndThePromptIsAdded() {
        TaskRequest task = apply(Map.of("template", "fix-tests", "prompt", "Start with {{login}}.", "repair", 0));

        assertThat(task.prompt())
                .startsWith("Some of this project's tests fail")
                .endsWith("\n\nStart with {{login}}.");
        assertThat(task.repair()).isZero();
        assertThat(task.check()).isNull();
        assertThat(apply(Map.of("template", "fix-tests", "parameters", Map.of("command", "npm test")))
                        .check())
                .isEqualTo("npm test");
    }

    @Test
    void aValueStaysOneWordInACommand() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("templates")).resolve("bump.yml"), """
                parameters: {name: {description: The package}}
                agent: shell
                title: Bump {{name}}
                prompt: npm update {{ name }}
                check: npm ls {{name}}
                """);

        TaskRequest task = apply(Map.of("template", "bump", "parameters", Map.of("name", "it's; $(x)")));

        assertThat(task.prompt()).isEqualTo("npm update 'it'\\''s; $(x)'");
        assertThat(task.check()).isEqualTo("npm ls 'it'\\''s; $(x)'");
        assertThat(task.title()).isEqualTo("Bump it's; $(x)");
    }

    @Test
    void explainsWhatIsWrong() {
        assertThatThrownBy(() -> apply(Map.of("template", "add-tests")))
                .hasMessageContaining("add --param target=VALUE");
        assertThatThrownBy(() -> apply(Map.of("template", "fix-test")))
                .hasMessageContaining("did you mean 'fix-tests'?");
        assertThatThrownBy(() -> apply(Map.of("template", "review", "parameters", Map.of("targt", "x"))))
                .hasMessageContaining("did you mean 'target'?");
    }
}
