package dev.coppice.orchestrator.api;

import java.util.List;

/**
 * The answer to {@code GET /api/v1/server}.
 *
 * @param url the web UI's origin
 * @param wantedVariables the variables to hand over with a task: PATH, keys and secrets
 * @param missingVariables the variables that unfinished attempts lack, as after a restart
 */
public record ServerInfo(
        String version,
        long pid,
        String url,
        String token,
        int running,
        List<String> wantedVariables,
        List<String> missingVariables) {}
