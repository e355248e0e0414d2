package dev.coppice.worker.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.spec.Registry;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The registries and tokens of npm, which pnpm and Yarn 1 follow too. */
final class NpmRegistrySettings implements PackageManagerSettings {
    private static final Pattern SETTING =
            Pattern.compile("\\s*([^\\s;#=][^\\s=]*)\\s*=\\s*(?:\"([^\"]*)\"|'([^']*)'|([^\\s;]*)).*");
    private static final Pattern REGISTRY = Pattern.compile("(@[\\w.-]+:)?registry");
    private static final Pattern LOGIN = Pattern.compile("(//.+?)/?:(_authToken|_auth|_password|username)");

    private final HostPackageEnvironment machine;
    private final Map<String, String> settings = new TreeMap<>();

    NpmRegistrySettings(HostPackageEnvironment machine) {
        this.machine = machine;
        machine.installation("node").ifPresent(prefix -> read(prefix.resolve("etc/npmrc")));
        read(machine.root().resolve("etc/npmrc"));
        read(machine.configFolder().resolve("pnpm/rc"));
        read(machine.configFolder().resolve("pnpm/auth.ini"));
        read(machine.pathVariable("npm_config_userconfig", "NPM_CONFIG_USERCONFIG")
                .orElse(machine.home().resolve(".npmrc")));
        machine.variable("npm_config_registry", "NPM_CONFIG_REGISTRY").ifPresent(url -> set("registry", url));
    }

    private void read(Path file) {
        HostPackageEnvironment.text(file)
                .lines()
                .map(SETTING::matcher)
                .filter(Matcher::matches)
                .forEach(setting -> set(
                        setting.group(1),
                        setting.group(setting.group(2) != null ? 2 : setting.group(3) != null ? 3 : 4)));
    }

    private void set(String name, String value) {
        Matcher login = LOGIN.matcher(name);
        if (!REGISTRY.matcher(name).matches()
                || SanitizedRegistryUrl.parse(value).isPresent()) {
            settings.put(login.matches() ? login.group(1) + "/:" + login.group(2) : name, value);
        }
    }

    /** By the name of the setting. */
    Map<String, SanitizedRegistryUrl> named() {
        Map<String, SanitizedRegistryUrl> named = new TreeMap<>();
        settings.keySet().stream()
                .filter(REGISTRY.asMatchPredicate())
                .forEach(name -> SanitizedRegistryUrl.parse(value(name)).ifPresent(url -> named.put(name, url)));
        return named;
    }

    private String value(String name) {
        return settings.getOrDefault(name, "");
    }

    /** A token may be for a registry that only a project names. It is sent without TLS only where the user chose that. */
    @Override
    public Stream<Registry> registries() {
        boolean verified = !value("strict-ssl").equals("false");
        Map<String, SanitizedRegistryUrl> named = named();
        Stream<SanitizedRegistryUrl> ofTokens = settings.keySet().stream()
                .map(LOGIN::matcher)
                .filter(Matcher::matches)
                .map(login -> login.group(1))
                .distinct()
                .flatMap(place ->
                        SanitizedRegistryUrl.parse((isPlain(place, named.values()) ? "http:" : "https:") + place)
                                .stream());
        return Stream.concat(
                named.entrySet().stream()
                        .flatMap(entry -> entry.getValue()
                                .as(
                                        Registry.Kind.NPM,
                                        RegistryAuthHeaders.first(
                                                RegistryAuthHeaders.inUrl(machine.expand(value(entry.getKey()))),
                                                loginAt(entry.getValue())),
                                        verified)),
                ofTokens.flatMap(url -> url.as(Registry.Kind.NPM, loginAt(url), verified))
                        .filter(registry -> !registry.headers().isEmpty()));
    }

    private static boolean isPlain(String place, Collection<SanitizedRegistryUrl> named) {
        String origin = "http:" + place.replaceFirst("^(//[^/]*).*", "$1") + "/";
        return named.stream().anyMatch(url -> (url.url() + "/").startsWith(origin))
                || origin.matches("http://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?/");
    }

    /** Of the longest part of the URL that has one. */
    Map<String, String> loginAt(SanitizedRegistryUrl url) {
        String place = (url.url().substring(url.url().indexOf("//")) + "/").replaceFirst("/+$", "/");
        for (; place.length() > 2; place = place.substring(0, place.lastIndexOf('/', place.length() - 2) + 1)) {
            Map<String, String> login = RegistryAuthHeaders.first(
                    RegistryAuthHeaders.authorization("Bearer ", machine.expand(value(place + ":_authToken"))),
                    RegistryAuthHeaders.authorization("Basic ", machine.expand(value(place + ":_auth"))),
                    RegistryAuthHeaders.basic(
                            machine.expand(value(place + ":username")),
                            decoded(machine.expand(value(place + ":_password")))));
            if (!login.isEmpty()) {
                return login;
            }
        }
        return Map.of();
    }

    private static String decoded(String base64) {
        try {
            return new String(Base64.getMimeDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException e) {
            return "";
        }
    }

    @Override
    public Stream<Path> authorities() {
        return machine.file(value("cafile"));
    }

    @Override
    public Stream<SanitizedRegistryUrl> defaults() {
        if (settings.containsKey("registry")) {
            return Stream.empty();
        }
        // With no cache folder, npm leaves no log in the user's home.
        return DefaultRegistryQuery.ask(
                machine,
                "npm",
                "config",
                "get",
                "registry",
                "--userconfig=/dev/null",
                "--cache=/dev/null",
                "--offline",
                "--no-update-notifier");
    }

    @Override
    public void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort) {
        named().forEach((name, registry) ->
                setup.files().merge(".npmrc", name + "=" + registry.url() + "\n", String::concat));
        if (Stream.of("pnpm", "corepack")
                .anyMatch(program -> machine.program(program).isPresent())) {
            // It cannot link from the home to the worktree, and would otherwise start a store in the worktree.
            setup.files().put(".config/pnpm/rc", "store-dir=~/.local/share/pnpm/store\n");
            setup.files().put(".config/pnpm/config.yaml", "storeDir: ~/.local/share/pnpm/store\n");
        }
        machine.variable("COREPACK_NPM_REGISTRY")
                .flatMap(SanitizedRegistryUrl::parse)
                .ifPresent(url -> setup.env().put("COREPACK_NPM_REGISTRY", url.url()));
    }
}
