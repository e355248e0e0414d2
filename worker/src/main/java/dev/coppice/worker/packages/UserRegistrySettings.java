package dev.coppice.worker.packages;

import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.spec.Registry;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The registries and mirrors in the user's own npm, Yarn, pip, uv, Maven and Cargo settings. Every method may block. */
public final class UserRegistrySettings {
    /** The variables that are read, besides those of uv and Cargo for each registry. {@link #reads} knows those too. */
    public static final Set<String> VARIABLES = Set.of(
            "PATH",
            "XDG_CONFIG_HOME",
            "npm_config_registry",
            "NPM_CONFIG_REGISTRY",
            "npm_config_userconfig",
            "NPM_CONFIG_USERCONFIG",
            "PIP_CONFIG_FILE",
            "PIP_INDEX_URL",
            "PIP_EXTRA_INDEX_URL",
            "PIP_TRUSTED_HOST",
            "PIP_FIND_LINKS",
            "JAVA_HOME",
            "MAVEN_HOME",
            "CARGO_HOME",
            "CARGO_HTTP_CAINFO",
            "COREPACK_NPM_REGISTRY",
            "NETRC");

    /** Cargo's, as a pattern in which a star stands for the registry's name. */
    public static final String REGISTRY_VARIABLES = "CARGO_REGISTRIES_*_INDEX";

    private final HostPackageEnvironment machine;
    private final MavenRegistrySettings maven;
    private final List<PackageManagerSettings> tools;

    UserRegistrySettings(HostPackageEnvironment machine) {
        this.machine = machine;
        maven = new MavenRegistrySettings(machine);
        NpmRegistrySettings npm = new NpmRegistrySettings(machine);
        tools = List.of(
                npm,
                new YarnRegistrySettings(machine, npm),
                new PipRegistrySettings(machine),
                new UvRegistrySettings(machine),
                maven,
                new CargoRegistrySettings(machine));
    }

    /** A file that is missing or broken counts as empty. No program is run. */
    public static UserRegistrySettings read(Path home, Map<String, String> userEnvironment) {
        return new UserRegistrySettings(new HostPackageEnvironment(home, userEnvironment, Path.of("/")));
    }

    public static boolean reads(String variable) {
        return VARIABLES.contains(variable)
                || UvRegistrySettings.INDEX_VARIABLES.contains(variable)
                || UvRegistrySettings.LOGIN_VARIABLE.matcher(variable).matches()
                || CargoRegistrySettings.VARIABLE.matcher(variable).matches();
    }

    /** The registries that the user set. Of two at one URL, the one with credentials counts. */
    public List<Registry> registries() {
        Map<List<?>, Registry> byUrl = new LinkedHashMap<>();
        tools.stream()
                .flatMap(PackageManagerSettings::registries)
                .forEach(registry -> byUrl.merge(
                        List.of(registry.kind(), registry.url()),
                        registry,
                        (first, later) -> first.headers().isEmpty() ? later : first));
        return List.copyOf(byUrl.values());
    }

    /** The variables that the credentials of {@link #registries} are taken from, set or not. */
    public Set<String> referencedVariables() {
        registries();
        return Set.copyOf(machine.referenced());
    }

    /** The folders of packages on this machine that the user's tools install from. */
    public List<Path> folders() {
        return tools.stream().flatMap(PackageManagerSettings::folders).toList();
    }

    /** The files of certificates that the user's tools are told to trust. */
    public List<Path> authorities() {
        return Stream.concat(
                        ToolchainExposer.TRUST_VARIABLES.stream().flatMap(name -> machine.pathVariable(name).stream()),
                        tools.stream().flatMap(PackageManagerSettings::authorities))
                .toList();
    }

    /** The tools' own default registries, as entries to allow. npm and Python are run once to tell. */
    public List<String> defaultEntries() {
        return tools.stream()
                .flatMap(PackageManagerSettings::defaults)
                .map(SanitizedRegistryUrl::publicEntry)
                .distinct()
                .toList();
    }

    /** Caches that hold a registry's password, and so must not be shown. */
    public List<Path> cachesWithPasswords() {
        return maven.hasPasswordInUrl() ? List.of(machine.home().resolve(".m2/repository")) : List.of();
    }

    /** For a file of {@link SandboxPackageConfig#files} that the user wants copied: their own, with only the proxy added. */
    public String keepingOwn(String file, String generated) {
        String own = HostPackageEnvironment.text(machine.home().resolve(file));
        if (own.isBlank() || file.equals(MavenRegistrySettings.SETTINGS)) {
            return own.isBlank() ? generated : MavenRegistrySettings.withProxies(own, generated);
        }
        Predicate<String> namesProxy = Pattern.compile(
                        "^(systemProp\\.https?\\.proxy|https?Proxy:|(https?-)?proxy\\s*=)")
                .asPredicate();
        return Stream.concat(
                        own.lines().filter(namesProxy.negate()),
                        generated.lines().filter(namesProxy))
                .collect(Collectors.joining("\n", "", "\n"));
    }

    /** With a null port, only the registry choices. */
    public SandboxPackageConfig toolSetup(@Nullable Integer proxyPort) {
        SandboxPackageConfig setup = new SandboxPackageConfig(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
        tools.forEach(tool -> tool.addTo(setup, proxyPort));
        if (proxyPort != null) {
            new ProxySettingsWriter(proxyPort).addTo(setup, machine);
        }
        return new SandboxPackageConfig(
                Collections.unmodifiableMap(setup.env()),
                Collections.unmodifiableMap(setup.files()),
                Collections.unmodifiableMap(setup.replacements()));
    }
}
