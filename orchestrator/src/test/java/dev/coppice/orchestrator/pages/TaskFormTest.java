package dev.coppice.orchestrator.pages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.webui.page.Html;
import dev.coppice.webui.view.FormPage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TaskFormTest {
    private static FormPage page(Map<String, List<String>> typed) {
        return new FormPage(
                true, "1", typed, List.of(), List.of(), List.of(), TaskForm.fields(TaskRequest.class), List.of(), null);
    }

    @Test
    void editingAScheduleKeepsTheLinesOfItsCommands() {
        TaskRequest stored = TaskRequest.of(Map.of("check", "make\nmake test", "setup", "cd web\nnpm ci"));

        assertThat(Html.form(page(FormFields.of(new ScheduleRequest("@daily", null, stored)))))
                .contains("\nmake\nmake test</textarea>", "\ncd web\nnpm ci</textarea>");
        TaskForm sent = new TaskForm(page(Map.of("check", List.of("make\r\nmake test"))), Path.of("/home/ada"));
        assertThat(sent.request().check()).isEqualTo(stored.check());
    }
}
