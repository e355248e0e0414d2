package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.worker.egress.GatewayRouteRule;
import dev.coppice.worker.spec.GatewaySpec;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One way for an agent to reach a model: where the gateway sends its requests, and with which credential.
 *
 * @param routes what the gateway forwards; null stands for the default ones
 * @param key used instead of {@code login} when both are given
 */
public record Account(
        @JsonPropertyDescription("Where the gateway forwards.")
        URI upstream,

        @JsonPropertyDescription("Fills {path}.") @Nullable String path,

        @JsonPropertyDescription("All that the gateway forwards with this account, each as METHOD /path.") @Nullable
        List<String> routes,

        @JsonPropertyDescription("The credential that the gateway adds.") @Nullable
        SecretSource key,

        @JsonPropertyDescription("A login file, used where there is no key.") @Nullable
        LoginFileFormat login,

        @JsonPropertyDescription("The header for the key, such as \"x-api-key: {key}\".") @Nullable
        String keyHeader,

        @JsonPropertyDescription("More headers for each request.")
        Map<String, String> headers,

        @JsonPropertyDescription("Variables for the agent.") Map<String, String> env,

        @JsonPropertyDescription("Serves only models whose names begin with this.") @Nullable
        String models,

        @JsonPropertyDescription("The model when the task names none.") @Nullable
        String model,

        @JsonPropertyDescription(
                "Conditions, any of which makes it the only account. Without one that holds, it is not used.")
        List<String> when,

        @JsonPropertyDescription("Where the user names its base URL: the first of these that is set.")
        List<String> baseUrl,

        @JsonPropertyDescription("A JSON pointer to its key in the agent's own settings.") @Nullable
        String keySetting,

        @JsonPropertyDescription("Whether it works without a key too.")
        boolean keyOptional,

        @JsonPropertyDescription("What to say in refusing a task if it has no key. Otherwise the task waits.") @Nullable
        String needs,

        @JsonPropertyDescription("Why a task that chooses it is refused.") @Nullable
        String unsupported,

        @JsonPropertyDescription("Settings for the agent, as JSON.") @Nullable
        String merge) {

    public Account {
        checkUrl(upstream, "upstream");
        requireNonNullElse(routes, List.<String>of()).forEach(route -> GatewayRouteRule.parse(withPath(route, path)));
        checkKeyHeader(keyHeader);
        checkHeaderNames(headers);
        ValueRules.variables(env.keySet());
        ValueRules.values(env.values());
    }

    static void checkUrl(@Nullable URI url, String key) {
        if (url == null
                || url.getHost() == null
                || url.getUserInfo() != null
                || !String.valueOf(url.getScheme()).matches("https?")) {
            throw new InvalidValue(key, " is not an origin or URL; write it like https://api.example.com");
        }
    }

    static void checkKeyHeader(@Nullable String keyHeader) {
        if (keyHeader != null && !keyHeader.matches("[\\w-]+: .*\\{key}.*")) {
            throw new InvalidValue("keyHeader", " is not a header; write it like \"Authorization: Bearer {key}\"");
        }
    }

    static void checkHeaderNames(Map<String, String> headers) {
        if (!headers.keySet().stream().allMatch(name -> name.matches("[\\w-]+"))) {
            throw new InvalidValue("headers", " has a name that is not a header's; write it like X-Name");
        }
    }

    public boolean serves(@Nullable String chosenModel) {
        return models == null || chosenModel == null || chosenModel.startsWith(models);
    }

    /** With what the agent's own keys of the same names say instead, and with the agent's routes added. */
    Account withAgentOverrides(AgentDefinition agent) {
        Map<String, Object> changes = new HashMap<>();
        changes.put("upstream", requireNonNullElse(agent.upstream(), upstream));
        changes.put("routes", Profile.both(requireNonNullElse(routes, GatewaySpec.DEFAULT_ROUTES), agent.routes()));
        // The agent's key is not for a provider that the user's shell switches to.
        if (when.isEmpty() || agent.account() != null) {
            Optional.ofNullable(agent.key()).ifPresent(own -> changes.put("key", own));
            Optional.ofNullable(agent.keyHeader()).ifPresent(own -> changes.put("keyHeader", own));
        }
        return RecordFields.with(Account.class, this, changes);
    }

    public static String withPath(String route, @Nullable String path) {
        return route.replace("{path}", requireNonNullElse(path, "").replaceFirst("/+$", ""));
    }
}
