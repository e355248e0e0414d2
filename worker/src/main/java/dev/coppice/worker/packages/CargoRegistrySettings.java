package dev.coppice.worker.packages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.Registry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cargo's registries and source replacements. */
final class CargoRegistrySettings implements PackageManagerSettings {
    static final Pattern VARIABLE = Pattern.compile("CARGO_REGISTRIES_([A-Z0-9_]+)_(INDEX|TOKEN)");

    private static final Pattern CACHE_FOLDER = Pattern.compile("(.+)-[0-9a-f]{16}");
    private static final Pattern DOWNLOAD_ORIGIN = Pattern.compile("\"dl\"\\s*:\\s*\"(https?://[^/\"]+)");

    private final HostPackageEnvironment machine;
    private final Path cargoHome;
    private final JsonNode own;
    private final JsonNode credentials;
    private final ObjectNode config = JsonNodeFactory.instance.objectNode();
    private final Map<String, String> variables = new TreeMap<>();
    private final List<Registry> registries = new ArrayList<>();

    CargoRegistrySettings(HostPackageEnvironment machine) {
        this.machine = machine;
        cargoHome = machine.pathVariable("CARGO_HOME").orElse(machine.home().resolve(".cargo"));
        own = read("config");
        credentials = read("credentials");
        keepUrls("registries", "index");
        keepUrls("source", "registry");
        for (Map.Entry<String, JsonNode> source : own.path("source").properties()) {
            String other = source.getValue().path("replace-with").asText();
            // A replacement by a folder on the host would lead nowhere.
            if (config.path("source").has(other) || config.path("registries").has(other)) {
                table("source", source.getKey()).put("replace-with", other);
            }
        }
        machine.environment().forEach((name, value) -> {
            Matcher variable = VARIABLE.matcher(name);
            if (variable.matches() && variable.group(2).equals("INDEX")) {
                register(variable.group(1).toLowerCase(Locale.ROOT), value).ifPresent(url -> variables.put(name, url));
            }
        });
    }

    private JsonNode read(String name) {
        Path oldName = cargoHome.resolve(name);
        return HostPackageEnvironment.toml(Files.exists(oldName) ? oldName : cargoHome.resolve(name + ".toml"));
    }

    private void keepUrls(String section, String field) {
        for (Map.Entry<String, JsonNode> entry : own.path(section).properties()) {
            register(entry.getKey(), entry.getValue().path(field).asText())
                    .ifPresent(url -> table(section, entry.getKey()).put(field, url));
        }
    }

    private ObjectNode table(String section, String name) {
        return config.withObjectProperty(section).withObjectProperty(name);
    }

    private Optional<String> register(String name, String text) {
        String variable = "CARGO_REGISTRIES_" + name.toUpperCase(Locale.ROOT).replace('-', '_') + "_TOKEN";
        String token = machine.variable(variable)
                .orElse(credentials
                        .path("registries")
                        .path(name)
                        .path("token")
                        .asText(own.path("registries").path(name).path("token").asText()));
        Optional<SanitizedRegistryUrl> registry = SanitizedRegistryUrl.parse(text);
        registry.ifPresent(url -> url.as(
                        Registry.Kind.CARGO,
                        RegistryAuthHeaders.first(
                                RegistryAuthHeaders.authorization("", token), RegistryAuthHeaders.inUrl(text)),
                        true)
                .forEach(registries::add));
        if (registry.isPresent()
                && !token.isEmpty()
                && VARIABLE.matcher(variable).matches()) {
            variables.put(variable, RegistryAuthHeaders.PLACEHOLDER);
            variables.put("CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS", "cargo:token");
        }
        return registry.map(SanitizedRegistryUrl::url);
    }

    @Override
    public Stream<Registry> registries() {
        return registries.stream();
    }

    @Override
    public Stream<Path> authorities() {
        return machine.file(machine.variable("CARGO_HTTP_CAINFO")
                .orElse(own.at("/http/cainfo").asText()));
    }

    /** Cargo cannot be asked, but its cache names each index that it has used, and where that keeps its downloads. */
    @Override
    public Stream<SanitizedRegistryUrl> defaults() {
        return FileTrees.children(cargoHome.resolve("registry/index")).stream()
                .flatMap(folder -> {
                    Matcher index = CACHE_FOLDER.matcher(folder.getFileName().toString());
                    Matcher downloads =
                            DOWNLOAD_ORIGIN.matcher(HostPackageEnvironment.text(folder.resolve("config.json")));
                    // The host of a git index serves much more than packages.
                    return index.matches() && downloads.find() && !Files.exists(folder.resolve(".git"))
                            ? SanitizedRegistryUrl.allIn("https://" + index.group(1) + " " + downloads.group(1))
                            : Stream.empty();
                })
                // Only the user's own settings may admit a service that is not public.
                .filter(url -> url.publicEntry().equals(url.host()));
    }

    @Override
    public void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort) {
        setup.env().putAll(variables);
        if (!config.isEmpty()) {
            setup.files().put(".cargo/config.toml", HostPackageEnvironment.toml(config));
        }
    }
}
