package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The providers of opencode's settings, logins and catalog. It takes its provider from the model's name. Blocks. */
record OpencodeAccountFinder(AgentStartupSettings settings, AvailableAccounts listed) {
    private static final Pattern VARIABLE = Pattern.compile("\\{env:(\\w+)}");
    private static final Map<String, String> LIKE_ACCOUNT = Map.of(
            "@ai-sdk/anthropic", "anthropic", "@ai-sdk/google", "google", "@ai-sdk/amazon-bedrock", "amazon-bedrock");

    AvailableAccounts offer(@Nullable String model) {
        Path logins = data(settings, "XDG_DATA_HOME", ".local/share").resolve("auth.json");
        ObjectNode saved = AgentSettingsFile.treeOf(logins);
        Optional<String> named = Optional.ofNullable(model)
                .or(this::ownModel)
                .filter(name -> name.contains("/"))
                .map(name -> name.substring(0, name.indexOf('/')));
        List<String> recent =
                AgentSettingsFile.treeOf(recentModels(settings)).path("recent").findValuesAsText("providerID");
        List<String> configured =
                settings.at("/provider").propertyStream().map(Map.Entry::getKey).toList();
        Set<String> ids = new LinkedHashSet<>(
                listed.all().stream().map(ResolvedAccount::name).toList());
        Stream.of(
                        saved.propertyStream().map(Map.Entry::getKey).toList(),
                        configured,
                        named.stream().toList(),
                        recent)
                .forEach(ids::addAll);
        Map<String, ResolvedAccount> all = new LinkedHashMap<>();
        ids.forEach(
                id -> account(id, saved.path(id), settings.shown(logins)).ifPresent(account -> all.put(id, account)));
        List<String> order = named.map(List::of)
                .orElseGet(() -> settings.agent().key() != null
                        ? List.of("anthropic")
                        : Stream.concat(recent.stream(), configured.isEmpty() ? ids.stream() : configured.stream())
                                .filter(this::isEnabled)
                                .distinct()
                                .toList());
        // An account of config.yaml may serve a prefix that is not its name.
        List<ResolvedAccount> candidates = order.stream()
                .flatMap(id -> Stream.ofNullable(all.get(id)))
                .filter(account -> named.isPresent()
                        || !account.listed().keyOptional()
                        || !(account.credential() instanceof CredentialSource.None))
                .toList();
        return new AvailableAccounts(
                List.copyOf(all.values()), candidates.isEmpty() && model != null ? listed.candidates() : candidates);
    }

    /** A repository's file may choose among the providers that the user has set up. */
    private Optional<String> ownModel() {
        ObjectNode all = settings.withRepositorySettings();
        return Stream.of(
                        all.path("agent")
                                .path(all.path("default_agent").asText("build"))
                                .path("model"),
                        all.path("model"))
                .filter(JsonNode::isTextual)
                .findFirst()
                .map(name -> new VariableExpander(settings, settings.files().get(0)).harmless(name.asText()));
    }

    private boolean isEnabled(String id) {
        Predicate<String> lists = pointer -> settings.at(pointer)
                .valueStream()
                .anyMatch(name -> name.asText().equals(id));
        return !lists.test("/disabled_providers")
                && (!settings.at("/enabled_providers").isArray() || lists.test("/enabled_providers"));
    }

    private Optional<ResolvedAccount> account(String id, JsonNode saved, String savedIn) {
        JsonNode provider = settings.at("/provider").path(id);
        Optional<ResolvedAccount> known = listed.named(id);
        JsonNode entry = known.isPresent()
                ? AgentSettingsFile.object()
                : AgentSettingsFile.treeOf(catalog(settings)).path(id);
        Optional<String> url = Stream.of("/options/endpoint", "/options/baseURL", "/api")
                .flatMap(pointer -> filled(id, provider.at(pointer)).stream())
                .findFirst()
                .or(() -> settings.fill(entry.path("api").asText("")).filter(text -> text.startsWith("http")));
        String sdk = provider.path("npm").asText(entry.path("npm").asText());
        Optional<ResolvedAccount> like = known.or(() -> listed.named(LIKE_ACCOUNT.getOrDefault(sdk, "openrouter"))
                .map(account -> new ResolvedAccount(
                        id, account.listed(), account.upstream(), "", new CredentialSource.None(), Map.of())));
        if (like.isEmpty()
                || (known.isEmpty()
                        && url.isEmpty()
                        && provider.isMissingNode()
                        && saved.isMissingNode()
                        && entry.isMissingNode())) {
            return Optional.empty();
        }
        Map<String, String> headers = new TreeMap<>();
        provider.at("/options/headers")
                .properties()
                .forEach(header ->
                        filled(id, header.getValue()).ifPresent(value -> headers.put(header.getKey(), value)));
        List<String> variables = (provider.has("env") ? provider : entry)
                .path("env")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        CredentialSource credential = ownKey(id, provider.at("/options/apiKey"))
                .or(() -> savedKey(id, saved, savedIn))
                .filter(found -> !isFromConfig(like.get()))
                .or(() -> variables.stream()
                        .map(settings::credentialIn)
                        .filter(CredentialSource.Value.class::isInstance)
                        .findFirst())
                .orElse(
                        known.isEmpty() && provider.isMissingNode()
                                ? new CredentialSource.Unset(variables)
                                : like.get().credential());
        if (known.isEmpty()
                && (url.isEmpty() || sdk.matches(".*(azure|vertex|copilot|gitlab).*"))
                && !(credential instanceof CredentialSource.Unsupported)) {
            credential =
                    new CredentialSource.Unsupported("Coppice cannot serve its provider " + TerminalText.line(id, 40)
                            + "; give that a baseURL and an apiKey in opencode.json, or an account in config.yaml");
        }
        ResolvedAccount account = like.get().with(credential).withHeaders(headers);
        return Optional.of(url.filter(found -> !(account.credential() instanceof CredentialSource.Unsupported))
                .map(found -> account.at(found, settings.agent()))
                .orElse(account));
    }

    private static boolean isFromConfig(ResolvedAccount account) {
        return account.credential() instanceof CredentialSource.Source;
    }

    /** A provider's option, with its references filled in as in the last of the user's files that has the provider. */
    private Optional<String> filled(String id, JsonNode value) {
        return settings.files().stream()
                .filter(file -> value.isTextual()
                        && file.isOwn()
                        && file.tree().path("provider").has(id))
                .reduce((earlier, later) -> later)
                .flatMap(file -> new VariableExpander(settings, file).filled(value.asText()))
                .filter(text -> !text.isBlank());
    }

    private Optional<CredentialSource> ownKey(String id, JsonNode key) {
        Matcher variable = VARIABLE.matcher(key.asText());
        if (variable.matches()) {
            return Optional.of(settings.credentialIn(variable.group(1)));
        }
        return filled(id, key).map(value -> new CredentialSource.Value(value, "its provider's apiKey", null));
    }

    private static Optional<CredentialSource> savedKey(String id, JsonNode saved, String file) {
        return switch (saved.path("type").asText()) {
            case "" -> Optional.empty();
            case "api" ->
                Optional.of(new CredentialSource.Value(saved.path("key").asText(), file, null));
            default ->
                Optional.of(new CredentialSource.Unsupported("its login to " + TerminalText.line(id, 40) + " in " + file
                        + " is no API key, and Coppice cannot use it; name a model of another provider"));
        };
    }

    private static Path data(AgentStartupSettings settings, String variable, String fallback) {
        return settings.path("${" + variable + "}")
                .orElse(settings.home().resolve(fallback))
                .resolve("opencode");
    }

    static Path recentModels(AgentStartupSettings settings) {
        return data(settings, "XDG_STATE_HOME", ".local/state").resolve("model.json");
    }

    static Path catalog(AgentStartupSettings settings) {
        return settings.path("${OPENCODE_MODELS_PATH}")
                .orElse(data(settings, "XDG_CACHE_HOME", ".cache").resolve("models.json"));
    }
}
