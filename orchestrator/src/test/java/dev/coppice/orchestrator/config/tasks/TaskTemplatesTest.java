package dev.coppice.orchestrator.config.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TemplateJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskTemplatesTest {
    @TempDir
    Path folder;

    private TaskRequest apply(Map<String, ?> request) {
        ConfigLoader settings = new ConfigLoader(new CoppiceFolders(folder, folder, folder));
        return new TaskTemplates(settings).apply(TaskRequest.of(request), settings.current());
    }

    @Test
    void everyBuiltInTemplateFillsAllItsBlanks() {
        List<TemplateJson> templates =
                new TaskTemplates(new ConfigLoader(new CoppiceFolders(folder, folder, folder))).list();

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
    void aTasksEmptyListOverridesTheTemplatesButAFormsEmptyFieldDoesNot() throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("templates")).resolve("mine.yaml"),
                "{prompt: Fetch, allow: [example.com]}");
        ConfigLoader settings = new ConfigLoader(new CoppiceFolders(folder, folder, folder));
        TaskRequest listed = TaskListReader.read("a.yaml", "- {template: mine, allow: []}")
                .get(0)
                .request();

        assertThat(new TaskTemplates(settings).apply(listed, settings.current()).allow())
                .isEmpty();
        assertThat(apply(Map.of("template", "mine", "allow", List.of())).allow())
                .containsExactly("example.com");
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

    private void own(String text) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("templates")).resolve("own.yaml"), text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "printf %s '<'{{v}}'>'",
                "printf %s \"<{{v}}>\"",
                "printf %s '<{{v}}>'",
                "printf %s \"<$(printf %s {{v}})>\"",
                ": \\\" \"it's\"; printf %s \"<{{v}}>\"",
                "# it's\n  printf %s \\<{{v}}\\>"
            })
    void aValueArrivesUnchangedWhateverQuotesStandAroundItsBlank(String script) throws IOException {
        String value = "it's \"a\"  $(echo b) \\";
        own("parameters: {v: {}}\nagent: shell\nprompt: |\n  " + script);

        String prompt = apply(Map.of("template", "own", "parameters", Map.of("v", value)))
                .prompt();

        assertThat(new ProcessBuilder("bash", "-c", prompt).start().getInputStream())
                .hasContent("<" + value + ">");
    }

    @Test
    void aBlankWithoutAParameterIsRefusedUnlessItIsEscaped() throws IOException {
        own("parameters: {name: {default: x}}\nprompt: Bump {{nmae}}");
        assertThatThrownBy(() -> apply(Map.of("template", "own")))
                .hasMessageContaining("own.yaml, line 2: prompt: {{nmae}} is no parameter");

        own("parameters: {name: {default: x}}\nprompt: Rename \\{{user}} to {{name}}");
        assertThat(apply(Map.of("template", "own")).prompt()).isEqualTo("Rename {{user}} to x");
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
