package dev.coppice.orchestrator.pages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.TaskFormPage;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TaskFormReaderTest {
    private static TaskFormPage page(Map<String, List<String>> typed) {
        return new TaskFormPage(
                true,
                "1",
                typed,
                List.of(),
                List.of(),
                List.of(),
                TaskFormReader.labels(),
                TaskFormReader.fields(TaskRequest.class),
                List.of(),
                null);
    }

    @Test
    void editingAScheduleKeepsTheLinesOfItsCommands() {
        TaskRequest stored = TaskRequest.of(Map.of("check", "make\nmake test", "setup", "cd web\nnpm ci"));

        assertThat(PageRenderer.form(page(TaskFormPrefill.of(new ScheduleRequest("@daily", null, stored)))))
                .contains("\nmake\nmake test</textarea>", "\ncd web\nnpm ci</textarea>");
        TaskFormReader sent =
                new TaskFormReader(page(Map.of("check", List.of("make\r\nmake test"))), Path.of("/home/ada"));
        assertThat(sent.request().check()).isEqualTo(stored.check());
    }

    @Test
    void editingAScheduleKeepsWhatTheFormCannotSay() {
        TaskRequest stored = TaskRequest.of(Map.of(
                "agents", List.of("codex", "claude", "claude:opus"), "check", "", "title", "Old", "setup", "make"));
        Map<String, List<String>> fields = TaskFormPrefill.of(new ScheduleRequest("@daily", null, stored));
        Map<String, List<String>> typed = new HashMap<>(fields);
        typed.putAll(Map.of("agent", List.of("claude", "codex"), "title", List.of("New"), "setup", List.of("")));
        Path home = Path.of("/home/ada");

        TaskRequest saved =
                new TaskFormReader(page(typed), home).edited(stored, new TaskFormReader(page(fields), home));

        assertThat(saved.agents()).isEqualTo(stored.agents());
        assertThat(saved.check()).isEmpty();
        assertThat(saved.title()).isEqualTo("New");
        assertThat(saved.setup()).isNull();
    }
}
