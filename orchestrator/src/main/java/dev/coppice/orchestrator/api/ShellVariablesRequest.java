package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A body that carries only variables from the user's shell, which the server holds in memory. */
@JsonTypeName("Handover")
public record ShellVariablesRequest(@Nullable Map<String, String> environment) {}
