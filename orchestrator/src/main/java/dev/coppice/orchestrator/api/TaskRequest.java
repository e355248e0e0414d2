package dev.coppice.orchestrator.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/tasks}. Values are as the user typed them; the server checks them all.
 *
 * @param repo an absolute path
 * @param agents each {@code NAME} or {@code NAME:MODEL}
 * @param attempts for each agent
 * @param environment the variables that {@link ServerInfo#wantedVariables()} names; held in memory only
 */
public record TaskRequest(
        @Nullable String prompt,
        @Nullable String repo,
        @Nullable String title,
        @Nullable String base,
        @Nullable List<String> agents,
        @Nullable Integer attempts,
        @Nullable String profile,
        @Nullable String budget,
        @Nullable String setup,
        @Nullable String check,
        @Nullable String network,
        @Nullable List<String> allow,
        @Nullable List<Script> scripts,
        @Nullable Map<String, String> environment) {

    /** An attempt of the {@code shell} agent with a script of its own, shown under {@code label}. */
    public record Script(String label, String script) {}
}
