package dev.coppice.worker.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** The mirrors and the profiles' repositories in Maven's settings. Servers, proxies and properties stay outside. */
final class MavenRegistrySettings implements PackageManagerSettings {
    static final String SETTINGS = ".m2/settings.xml";

    private static final Pattern PROXIES = Pattern.compile("(?s)<proxies>.*?</proxies>|<proxies\\s*/>");
    private static final Set<String> COVERING_CENTRAL = Set.of("*", "external:*", "central");
    /** By the jar that holds it, which every turn would otherwise open. */
    private static final Map<Path, Optional<XmlElement>> SUPER_POMS = new ConcurrentHashMap<>();

    private final HostPackageEnvironment machine;
    private final Optional<Path> installation;
    private final List<XmlElement> settings;

    MavenRegistrySettings(HostPackageEnvironment machine) {
        this.machine = machine;
        installation = Stream.concat(machine.installation("mvn").stream(), machine.pathVariable("MAVEN_HOME").stream())
                .filter(folder -> Files.isRegularFile(folder.resolve("bin/m2.conf")))
                .findFirst();
        settings = Stream.concat(
                        Stream.of(machine.home().resolve(SETTINGS)),
                        installation.map(folder -> folder.resolve("conf/settings.xml")).stream())
                .flatMap(file -> read(file).stream())
                .toList();
    }

    /** Maven writes a repository's whole URL into its cache. */
    boolean hasPasswordInUrl() {
        return Stream.concat(firstOfEachId("mirrors/mirror"), repositories())
                .anyMatch(source -> source.text("url").matches("(?s).*://[^/]*@.*"));
    }

    /** The user's own settings, with the sandbox's proxies in place of theirs. */
    static String withProxies(String own, String generated) {
        Matcher ours = PROXIES.matcher(generated);
        return ours.find()
                ? PROXIES.matcher(own.replaceAll("(?s)<!--.*?-->", ""))
                        .replaceAll("")
                        .replace("</settings>", ours.group() + "\n</settings>")
                : own;
    }

    private static Optional<XmlElement> read(Path file) {
        String text = HostPackageEnvironment.text(file);
        Optional<XmlElement> parsed = XmlElement.parse(text);
        if (parsed.isEmpty() && !text.isBlank()) {
            HostPackageEnvironment.skipped(file);
        }
        return parsed;
    }

    @Override
    public Stream<Registry> registries() {
        return Stream.concat(mirrors(), repositories())
                .flatMap(source -> url(source).stream()
                        .flatMap(url -> url.as(
                                Registry.Kind.MAVEN,
                                RegistryAuthHeaders.first(
                                        login(source.text("id")),
                                        RegistryAuthHeaders.inUrl(machine.expand(source.text("url")))),
                                true)));
    }

    private Map<String, String> login(String id) {
        Map<String, String> headers = new TreeMap<>();
        firstOfEachId("servers/server")
                .filter(server -> server.text("id").equals(id))
                .forEach(server -> {
                    String password = server.text("password");
                    // One in braces is encrypted with Maven's master password.
                    headers.putAll(RegistryAuthHeaders.basic(
                            machine.expand(server.text("username")),
                            password.matches("(?s)[^$]*\\{.+}.*") ? "" : machine.expand(password)));
                    server.all("configuration/httpHeaders/property")
                            .forEach(header -> headers.put(header.text("name"), machine.expand(header.text("value"))));
                });
        headers.values().removeIf(String::isEmpty);
        return headers;
    }

    private Stream<XmlElement> repositories() {
        return profiles()
                .flatMap(profile -> Stream.concat(
                        profile.all("repositories/repository"), profile.all("pluginRepositories/pluginRepository")));
    }

    /** From the POM that every project inherits, which lies in one of Maven's own jars. */
    @Override
    public Stream<SanitizedRegistryUrl> defaults() {
        boolean mirrored = mirrors()
                .map(mirror -> List.of(mirror.text("mirrorOf").split("\\s*,\\s*")))
                .anyMatch(of -> !of.contains("!central") && of.stream().anyMatch(COVERING_CENTRAL::contains));
        return installation.stream()
                .filter(folder -> !mirrored)
                .flatMap(folder -> FileTrees.children(folder.resolve("lib")).stream())
                .filter(jar -> jar.getFileName().toString().startsWith("maven-model-builder"))
                .flatMap(jar -> SUPER_POMS.computeIfAbsent(jar, MavenRegistrySettings::superPom).stream())
                .flatMap(pom -> pom.all("repositories/repository"))
                .flatMap(repository -> url(repository).stream());
    }

    private static Optional<XmlElement> superPom(Path jar) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            ZipEntry pom = zip.getEntry("org/apache/maven/model/pom-4.0.0.xml");
            return pom == null
                    ? Optional.empty()
                    : XmlElement.parse(new String(zip.getInputStream(pom).readAllBytes(), UTF_8));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    @Override
    public void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort) {
        String content = list("mirror", mirrors().map(mirror -> mirror.copy("id", "mirrorOf") + urlTag(mirror)))
                + list("profile", profiles().map(MavenRegistrySettings::profile))
                + list("activeProfile", activeProfiles().map(XmlElement::escape))
                + (proxyPort == null
                        ? ""
                        : XmlElement.tag("proxies", proxy("http", proxyPort) + proxy("https", proxyPort)));
        if (!content.isEmpty()) {
            setup.files().put(SETTINGS, XmlElement.tag("settings", content).replace("><", ">\n<") + "\n");
        }
    }

    private Stream<XmlElement> mirrors() {
        return firstOfEachId("mirrors/mirror")
                .filter(mirror ->
                        url(mirror).isPresent() && !mirror.text("blocked").equals("true"));
    }

    private Stream<XmlElement> profiles() {
        return firstOfEachId("profiles/profile");
    }

    private Stream<String> activeProfiles() {
        return settings.stream()
                .flatMap(file -> file.all("activeProfiles/activeProfile"))
                .map(XmlElement::text)
                .distinct();
    }

    /** The user's file comes first, and wins. */
    private Stream<XmlElement> firstOfEachId(String path) {
        Map<String, XmlElement> byId = new LinkedHashMap<>();
        settings.stream().flatMap(file -> file.all(path)).forEach(each -> byId.putIfAbsent(each.text("id"), each));
        return byId.values().stream();
    }

    private static String profile(XmlElement profile) {
        return profile.copy("id")
                + nested(profile, "activation", "activeByDefault", "jdk")
                + repositories(profile, "repositories", "repository")
                + repositories(profile, "pluginRepositories", "pluginRepository");
    }

    private static String repositories(XmlElement profile, String plural, String singular) {
        return XmlElement.tag(
                plural,
                profile.all(plural + "/" + singular)
                        .filter(repository -> url(repository).isPresent())
                        .map(repository -> XmlElement.tag(
                                singular,
                                repository.copy("id")
                                        + urlTag(repository)
                                        + nested(repository, "releases", "enabled", "updatePolicy", "checksumPolicy")
                                        + nested(repository, "snapshots", "enabled", "updatePolicy", "checksumPolicy")))
                        .collect(Collectors.joining()));
    }

    private static String nested(XmlElement parent, String name, String... fields) {
        return XmlElement.tag(
                name, parent.all(name).map(child -> child.copy(fields)).collect(Collectors.joining()));
    }

    private static String list(String singular, Stream<String> items) {
        return XmlElement.tag(
                singular + "s",
                items.map(item -> XmlElement.tag(singular, item)).collect(Collectors.joining()));
    }

    /** Maven's resolver ignores both the proxy variables and the JVM's properties. */
    private static String proxy(String protocol, int port) {
        return XmlElement.tag(
                "proxy",
                XmlElement.tag("id", "coppice-" + protocol)
                        + XmlElement.tag("protocol", protocol)
                        + XmlElement.tag("host", ProxySettingsWriter.HOST)
                        + XmlElement.tag("port", Integer.toString(port))
                        + XmlElement.tag("nonProxyHosts", "localhost|127.*"));
    }

    private static Optional<SanitizedRegistryUrl> url(XmlElement source) {
        return SanitizedRegistryUrl.parse(source.text("url"));
    }

    private static String urlTag(XmlElement source) {
        return XmlElement.tag("url", XmlElement.escape(url(source).orElseThrow().url()));
    }
}
