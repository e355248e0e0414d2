package dev.coppice.orchestrator.cli.mcp;

import dev.coppice.orchestrator.config.option.OptionField;
import java.util.List;
import java.util.Map;

/** An argument of a tool, with its JSON Schema. */
record ToolArgument(String name, boolean required, Map<String, Object> schema) {
    private static final Map<Class<?>, String> TYPES =
            Map.of(String.class, "string", Boolean.class, "boolean", Integer.class, "integer", Double.class, "number");

    static ToolArgument optional(String name, Class<?> type, String description) {
        return new ToolArgument(
                name,
                false,
                type == List.class
                        ? Map.of("type", "array", "items", Map.of("type", "string"), "description", description)
                        : Map.of("type", TYPES.getOrDefault(type, "object"), "description", description));
    }

    static ToolArgument requiredText(String name, String description) {
        return new ToolArgument(
                name, true, optional(name, String.class, description).schema());
    }

    static ToolArgument wholeNumber(String name, int least, int most, String description) {
        return new ToolArgument(
                name, false, Map.of("type", "integer", "minimum", least, "maximum", most, "description", description));
    }

    static ToolArgument of(OptionField field) {
        return optional(field.name(), field.type(), field.option().description());
    }
}
