package dev.coppice.worker.packages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.coppice.worker.spec.Registry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/** Yarn's own registries and tokens. Version 2 and later read neither .npmrc nor the usual proxy variables. */
final class YarnRegistrySettings implements PackageManagerSettings {
    private static final Pattern CLASSIC = Pattern.compile("(?m)^\"?((?:@[\\w.-]+:)?registry)\"?[ \\t]+\"?([^\\s\"]+)");
    private static final String SERVER = "npmRegistryServer";

    private final HostPackageEnvironment machine;
    private final NpmRegistrySettings npm;
    private final JsonNode own;
    private final Map<String, SanitizedRegistryUrl> classic = new TreeMap<>();

    YarnRegistrySettings(HostPackageEnvironment machine, NpmRegistrySettings npm) {
        this.machine = machine;
        this.npm = npm;
        own = read(machine.home().resolve(".yarnrc.yml"));
        CLASSIC.matcher(HostPackageEnvironment.text(machine.home().resolve(".yarnrc")))
                .results()
                .forEach(line ->
                        SanitizedRegistryUrl.parse(line.group(2)).ifPresent(url -> classic.put(line.group(1), url)));
    }

    private static JsonNode read(Path file) {
        String text = HostPackageEnvironment.text(file);
        try {
            return text.isBlank()
                    ? MissingNode.getInstance()
                    : new ObjectMapper().valueToTree(new Yaml(new SafeConstructor(new LoaderOptions())).load(text));
        } catch (YAMLException | IllegalArgumentException e) {
            HostPackageEnvironment.skipped(file);
            return MissingNode.getInstance();
        }
    }

    private static Optional<SanitizedRegistryUrl> server(JsonNode settings) {
        return SanitizedRegistryUrl.parse(settings.path(SERVER).asText());
    }

    @Override
    public Stream<Registry> registries() {
        boolean verified = own.path("enableStrictSsl").asBoolean(true);
        Stream<Registry> scoped = Stream.concat(
                        Stream.of(own), own.path("npmScopes").valueStream())
                .flatMap(settings -> server(settings).or(() -> server(own)).stream()
                        .flatMap(url -> url.as(Registry.Kind.NPM, login(settings), verified)));
        Stream<Registry> listed = own.path("npmRegistries")
                .propertyStream()
                .flatMap(entry -> SanitizedRegistryUrl.parse(entry.getKey().replaceFirst("^//", "https://")).stream()
                        .flatMap(url -> url.as(Registry.Kind.NPM, login(entry.getValue()), verified)));
        return Stream.of(
                        scoped,
                        listed,
                        classic.values().stream().flatMap(url -> url.as(Registry.Kind.NPM, npm.loginAt(url), true)))
                .flatMap(found -> found);
    }

    private Map<String, String> login(JsonNode settings) {
        String ident = machine.expand(settings.path("npmAuthIdent").asText());
        return RegistryAuthHeaders.first(
                RegistryAuthHeaders.authorization(
                        "Bearer ", machine.expand(settings.path("npmAuthToken").asText())),
                ident.contains(":")
                        ? RegistryAuthHeaders.basic(ident)
                        : RegistryAuthHeaders.authorization("Basic ", ident));
    }

    @Override
    public Stream<Path> authorities() {
        return Stream.of("httpsCaFilePath", "caFilePath")
                .flatMap(key -> machine.file(own.path(key).asText()));
    }

    @Override
    public void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort) {
        classic.forEach((name, url) ->
                setup.files().merge(".yarnrc", "\"%s\" \"%s\"\n".formatted(name, url.url()), String::concat));
        List<String> lines = new ArrayList<>();
        server(own)
                .or(() -> Optional.ofNullable(npm.named().get("registry")))
                .ifPresent(url -> lines.add(SERVER + ": \"" + url.url() + "\""));
        add(
                lines,
                "npmScopes",
                own.path("npmScopes")
                        .propertyStream()
                        .filter(scope -> scope.getKey().matches("[\\w.-]+"))
                        .flatMap(scope -> server(scope.getValue()).stream()
                                .map(url -> "\"%s\": {%s: \"%s\"}".formatted(scope.getKey(), SERVER, url.url()))));
        List<Registry> all = Stream.concat(registries(), npm.registries()).toList();
        add(
                lines,
                "npmRegistries",
                all.stream()
                        .filter(registry -> !registry.headers().isEmpty())
                        .map(registry -> "\"%s\": {npmAuthToken: %s}"
                                .formatted(
                                        registry.url()
                                                .toString()
                                                .replaceFirst(":(80|443)/", "/")
                                                .replaceFirst("/$", ""),
                                        RegistryAuthHeaders.PLACEHOLDER)));
        add(
                lines,
                "unsafeHttpWhitelist",
                all.stream()
                        .filter(registry -> !registry.usesTls())
                        .map(registry -> "- \"" + registry.url().getHost() + "\""));
        if (proxyPort != null) {
            Stream.of("httpProxy", "httpsProxy")
                    .forEach(key -> lines.add(key + ": \"" + new ProxySettingsWriter(proxyPort).url() + "\""));
        }
        if (!lines.isEmpty()) {
            setup.files().put(".yarnrc.yml", String.join("\n", lines) + "\n");
        }
    }

    private static void add(List<String> lines, String key, Stream<String> items) {
        List<String> below = items.distinct().map(item -> "  " + item).toList();
        if (!below.isEmpty()) {
            lines.add(key + ":");
            lines.addAll(below);
        }
    }
}
