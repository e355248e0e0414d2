package dev.coppice.webui.view;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The new-task form. {@code typed} holds the fields by name, exactly as they were sent. */
public record FormPage(
        Map<String, List<String>> typed,
        List<String> agents,
        List<String> recentRepos,
        @Nullable String error) {

    public List<String> values(String field) {
        return typed.getOrDefault(field, List.of());
    }

    public String value(String field) {
        return values(field).stream().findFirst().orElse("");
    }

    public boolean hasAny(String... fields) {
        return List.of(fields).stream().anyMatch(field -> !value(field).isEmpty());
    }
}
