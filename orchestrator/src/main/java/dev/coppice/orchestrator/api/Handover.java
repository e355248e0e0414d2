package dev.coppice.orchestrator.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A body that carries only variables from the user's shell, which the server holds in memory. */
public record Handover(@Nullable Map<String, String> environment) {}
