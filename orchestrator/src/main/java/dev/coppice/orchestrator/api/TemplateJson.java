package dev.coppice.orchestrator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task template. A parameter without a default must be given. */
public record TemplateJson(String name, String description, List<Parameter> parameters) {

    /** One blank of a template. */
    public record Parameter(
            String name, String description, @Nullable String defaultValue) {}
}
