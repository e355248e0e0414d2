package dev.coppice.worker.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.files.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** The mirrors and the profiles' repositories in Maven's settings. Servers, proxies and properties stay outside. */
final class Maven implements PackageTool {
    static final String SETTINGS = ".m2/settings.xml";

    private static final Pattern PROXIES = Pattern.compile("(?s)<proxies>.*?</proxies>|<proxies\\s*/>");
    private static final Set<String> COVERING_CENTRAL = Set.of("*", "external:*", "central");

    private final Optional<Path> installation;
    private final List<Xml> settings;

    Maven(UserMachine machine) {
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

    private static Optional<Xml> read(Path file) {
        String text = UserMachine.text(file);
        Optional<Xml> parsed = Xml.parse(text);
        if (parsed.isEmpty() && !text.isBlank()) {
            UserMachine.skipped(file);
        }
        return parsed;
    }

    @Override
    public Stream<RegistryUrl> registries() {
        return Stream.concat(mirrors(), repositories()).flatMap(source -> url(source).stream());
    }

    private Stream<Xml> repositories() {
        return profiles()
                .flatMap(profile -> Stream.concat(
                        profile.all("repositories/repository"), profile.all("pluginRepositories/pluginRepository")));
    }

    /** From the POM that every project inherits, which lies in one of Maven's own jars. */
    @Override
    public Stream<RegistryUrl> defaults() {
        boolean mirrored = mirrors()
                .map(mirror -> List.of(mirror.text("mirrorOf").split("\\s*,\\s*")))
                .anyMatch(of -> !of.contains("!central") && of.stream().anyMatch(COVERING_CENTRAL::contains));
        return installation.stream()
                .filter(folder -> !mirrored)
                .flatMap(folder -> Trees.children(folder.resolve("lib")).stream())
                .filter(jar -> jar.getFileName().toString().startsWith("maven-model-builder"))
                .flatMap(jar -> superPom(jar).stream())
                .flatMap(pom -> pom.all("repositories/repository"))
                .flatMap(repository -> url(repository).stream());
    }

    private static Optional<Xml> superPom(Path jar) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            ZipEntry pom = zip.getEntry("org/apache/maven/model/pom-4.0.0.xml");
            return pom == null
                    ? Optional.empty()
                    : Xml.parse(new String(zip.getInputStream(pom).readAllBytes(), UTF_8));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    @Override
    public void addTo(ToolSetup setup, @Nullable Integer proxyPort) {
        String content = list("mirror", mirrors().map(mirror -> mirror.copy("id", "mirrorOf") + urlTag(mirror)))
                + list("profile", profiles().map(Maven::profile))
                + list("activeProfile", activeProfiles().map(Xml::escape))
                + (proxyPort == null ? "" : Xml.tag("proxies", proxy("http", proxyPort) + proxy("https", proxyPort)));
        if (!content.isEmpty()) {
            setup.files().put(SETTINGS, Xml.tag("settings", content).replace("><", ">\n<") + "\n");
        }
    }

    private Stream<Xml> mirrors() {
        return firstOfEachId("mirrors/mirror")
                .filter(mirror ->
                        url(mirror).isPresent() && !mirror.text("blocked").equals("true"));
    }

    private Stream<Xml> profiles() {
        return firstOfEachId("profiles/profile");
    }

    private Stream<String> activeProfiles() {
        return settings.stream()
                .flatMap(file -> file.all("activeProfiles/activeProfile"))
                .map(Xml::text)
                .distinct();
    }

    /** The user's file comes first, and wins. */
    private Stream<Xml> firstOfEachId(String path) {
        Map<String, Xml> byId = new LinkedHashMap<>();
        settings.stream().flatMap(file -> file.all(path)).forEach(each -> byId.putIfAbsent(each.text("id"), each));
        return byId.values().stream();
    }

    private static String profile(Xml profile) {
        return profile.copy("id")
                + nested(profile, "activation", "activeByDefault", "jdk")
                + repositories(profile, "repositories", "repository")
                + repositories(profile, "pluginRepositories", "pluginRepository");
    }

    private static String repositories(Xml profile, String plural, String singular) {
        return Xml.tag(
                plural,
                profile.all(plural + "/" + singular)
                        .filter(repository -> url(repository).isPresent())
                        .map(repository -> Xml.tag(
                                singular,
                                repository.copy("id")
                                        + urlTag(repository)
                                        + nested(repository, "releases", "enabled", "updatePolicy", "checksumPolicy")
                                        + nested(repository, "snapshots", "enabled", "updatePolicy", "checksumPolicy")))
                        .collect(Collectors.joining()));
    }

    private static String nested(Xml parent, String name, String... fields) {
        return Xml.tag(name, parent.all(name).map(child -> child.copy(fields)).collect(Collectors.joining()));
    }

    private static String list(String singular, Stream<String> items) {
        return Xml.tag(
                singular + "s", items.map(item -> Xml.tag(singular, item)).collect(Collectors.joining()));
    }

    /** Maven's resolver ignores both the proxy variables and the JVM's properties. */
    private static String proxy(String protocol, int port) {
        return Xml.tag(
                "proxy",
                Xml.tag("id", "coppice-" + protocol)
                        + Xml.tag("protocol", protocol)
                        + Xml.tag("host", SandboxProxy.HOST)
                        + Xml.tag("port", Integer.toString(port))
                        + Xml.tag("nonProxyHosts", "localhost|127.*"));
    }

    private static Optional<RegistryUrl> url(Xml source) {
        return RegistryUrl.parse(source.text("url"));
    }

    private static String urlTag(Xml source) {
        return Xml.tag("url", Xml.escape(url(source).orElseThrow().url()));
    }
}
