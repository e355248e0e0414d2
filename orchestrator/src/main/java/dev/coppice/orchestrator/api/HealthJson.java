package dev.coppice.orchestrator.api;

import java.util.List;

/**
 * The answer to {@code GET /api/v1/health}.
 *
 * @param problems why work cannot be stored or started, each with its fix
 */
public record HealthJson(boolean healthy, String version, List<String> problems) {}
