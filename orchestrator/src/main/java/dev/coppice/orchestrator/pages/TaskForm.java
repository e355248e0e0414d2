package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.webui.view.FormPage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the new-task form as a request. An empty field leaves the choice to the settings. */
record TaskForm(FormPage page) {
    private static final Pattern SEPARATOR = Pattern.compile("[\\s,]+");

    TaskRequest request() {
        List<String> allow = SEPARATOR
                .splitAsStream(page.value("allow"))
                .filter(host -> !host.isEmpty())
                .toList();
        Map<String, @Nullable Object> fields = new HashMap<>();
        Stream.of("repo", "title", "base", "profile", "budget", "setup", "check", "network")
                .forEach(field -> fields.put(field, text(field)));
        // Browsers send CRLF, which would break a script for the shell agent.
        fields.put("prompt", page.value("prompt").replace("\r\n", "\n"));
        fields.put("agents", page.values("agent"));
        fields.put("attempts", attempts());
        fields.put("allow", allow);
        return TaskRequest.of(fields);
    }

    private @Nullable String text(String field) {
        String value = page.value(field).strip();
        return value.isEmpty() ? null : value;
    }

    private @Nullable Integer attempts() {
        String typed = text("attempts");
        try {
            return typed == null ? null : Integer.valueOf(typed);
        } catch (NumberFormatException e) {
            throw Refusal.badInput("'" + typed + "' is not a number of attempts; give a whole number, such as 2");
        }
    }
}
