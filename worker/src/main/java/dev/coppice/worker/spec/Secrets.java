package dev.coppice.worker.spec;

import java.util.Map;

/**
 * The part of a turn that is never written down.
 *
 * @param values the secrets that the user passes in on purpose, by variable name
 * @param userEnvironment read outside the sandbox only, for proxy and registry settings
 * @param servers by the id that the agent gives
 */
public record Secrets(
        ModelKeySource modelKeys,
        Map<String, String> values,
        Map<String, String> userEnvironment,
        Map<String, RemoteMcpOrHookEndpoint> servers) {
    @Override
    public String toString() {
        return "Secrets" + values.keySet();
    }
}
