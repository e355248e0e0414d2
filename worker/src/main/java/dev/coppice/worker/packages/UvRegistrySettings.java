package dev.coppice.worker.packages;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.coppice.worker.spec.Registry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** uv's indexes, from its own file and variables. It reads none of pip's. */
final class UvRegistrySettings implements PackageManagerSettings {
    static final List<String> INDEX_VARIABLES =
            List.of("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL");
    static final Pattern LOGIN_VARIABLE = Pattern.compile("UV_INDEX_[A-Z0-9_]+_(USERNAME|PASSWORD)");

    private static final Pattern NAMED = Pattern.compile("(?:([\\w.-]+)=)?(.*)");

    private final HostPackageEnvironment machine;
    private final ObjectNode config = JsonNodeFactory.instance.objectNode();
    private final Map<String, String> variables = new TreeMap<>();
    private final List<Registry> registries = new ArrayList<>();

    UvRegistrySettings(HostPackageEnvironment machine) {
        this.machine = machine;
        for (Path file : List.of(
                machine.configFolder().resolve("uv/uv.toml"), machine.root().resolve("etc/uv/uv.toml"))) {
            JsonNode own = HostPackageEnvironment.toml(file);
            own.path("index")
                    .forEach(index -> register(
                                    index.path("name").asText(),
                                    index.path("url").asText())
                            .ifPresent(url -> {
                                ObjectNode kept = config.withArrayProperty("index")
                                        .addObject()
                                        .put("url", url);
                                Stream.of("name", "default", "explicit")
                                        .filter(index::has)
                                        .forEach(key -> kept.set(key, index.get(key)));
                            }));
            keepOlderKeys(own, () -> config);
            keepOlderKeys(own.path("pip"), () -> config.withObjectProperty("pip"));
        }
        for (String variable : INDEX_VARIABLES) {
            Stream.of(machine.variable(variable).orElse("").split("\\s+"))
                    .map(NAMED::matcher)
                    .filter(Matcher::matches)
                    .forEach(word -> register(requireNonNullElse(word.group(1), ""), word.group(2))
                            .ifPresent(url -> variables.merge(
                                    variable,
                                    (word.group(1) == null ? "" : word.group(1) + "=") + url,
                                    (before, next) -> before + " " + next)));
        }
    }

    private void keepOlderKeys(JsonNode own, Supplier<ObjectNode> table) {
        register("", own.path("index-url").asText())
                .ifPresent(url -> table.get().putIfAbsent("index-url", TextNode.valueOf(url)));
        own.path("extra-index-url")
                .forEach(extra -> register("", extra.asText())
                        .ifPresent(url ->
                                table.get().withArrayProperty("extra-index-url").add(url)));
    }

    private Optional<String> register(String name, String text) {
        String prefix = "UV_INDEX_" + name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
        Optional<SanitizedRegistryUrl> url = SanitizedRegistryUrl.parse(text);
        url.ifPresent(found -> found.as(
                        Registry.Kind.PYTHON,
                        RegistryAuthHeaders.first(
                                RegistryAuthHeaders.inUrl(text),
                                RegistryAuthHeaders.basic(
                                        machine.variable(prefix + "_USERNAME").orElse(""),
                                        machine.variable(prefix + "_PASSWORD").orElse("")),
                                RegistryAuthHeaders.inNetrc(machine, found.host())),
                        true)
                .forEach(registries::add));
        return url.map(SanitizedRegistryUrl::url);
    }

    @Override
    public Stream<Registry> registries() {
        return registries.stream();
    }

    @Override
    public void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort) {
        setup.env().putAll(variables);
        if (!config.isEmpty()) {
            setup.files().put(".config/uv/uv.toml", HostPackageEnvironment.toml(config));
        }
    }
}
