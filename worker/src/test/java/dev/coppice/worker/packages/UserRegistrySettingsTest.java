package dev.coppice.worker.packages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.spec.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UserRegistrySettingsTest {
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    private Path root;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), text);
    }

    private UserRegistrySettings read() {
        UserRegistrySettings settings =
                new UserRegistrySettings(new HostPackageEnvironment(root.resolve("home"), environment, root));
        assertThat(settings.toolSetup(3128).toString()).doesNotContain("SECRET");
        return settings;
    }

    private List<String> reachable() {
        UserRegistrySettings settings = read();
        List<String> entries = Stream.concat(
                        settings.registries().stream().map(Registry::service), settings.defaultEntries().stream())
                .distinct()
                .toList();
        entries.forEach(AllowedHostRule::parse);
        return entries;
    }

    @Test
    void keepsNpmsRegistriesAndNotItsTokens() throws IOException {
        write("home/.npmrc", """
                ; registry=https://old.test/
                registry = "https://ann:SECRET@npm.test/all/"
                @team:registry=http://localhost:4873 ; a comment
                @paid:registry=https://paid.test/${SECRET}/
                //npm.test/:_authToken=SECRET
                https-proxy=http://ann:SECRET@proxy.test
                """);

        assertThat(reachable()).containsExactly("localhost:4873", "npm.test:443");
        assertThat(read().toolSetup(null).files().get(".npmrc"))
                .isEqualTo("@team:registry=http://localhost:4873\nregistry=https://npm.test/all/\n");

        environment.put("NPM_CONFIG_REGISTRY", "https://variable.test");
        assertThat(reachable()).containsExactly("localhost:4873", "variable.test:443", "npm.test:443");
    }

    @Test
    void layersPipsFilesAndVariables() throws IOException {
        write("etc/pip.conf", "[global]\nindex-url = https://system.test/\ntrusted-host = b.test:81\n");
        write("home/.config/pip/pip.conf", """
                [global]
                index_url: https://ann:SECRET@pip.test/simple?token=SECRET
                extra-index-url =
                    https://a.test/simple
                    # https://old.test/simple
                    http://b.test:81/simple
                [search]
                index-url = https://search.test/
                """);

        assertThat(read().toolSetup(null).env())
                .isEqualTo(Map.of(
                        "PIP_INDEX_URL", "https://pip.test/simple",
                        "PIP_EXTRA_INDEX_URL", "https://a.test/simple http://b.test:81/simple",
                        "PIP_TRUSTED_HOST", "b.test:81"));

        environment.put("PIP_EXTRA_INDEX_URL", "https://variable.test");
        assertThat(reachable()).containsExactly("pip.test:443", "variable.test:443");
    }

    @Test
    void rebuildsMavensSettingsWithoutServersProxiesOrProperties() throws IOException {
        write("home/.m2/settings.xml", """
                <settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">
                  <servers><server><id>own</id><password>SECRET</password></server></servers>
                  <proxies><proxy><host>proxy.test</host><password>SECRET</password></proxy></proxies>
                  <mirrors>
                    <mirror><id>a&amp;b</id><mirrorOf>central</mirrorOf><url>https://mirror.test/m</url></mirror>
                    <mirror><id>no</id><url>http://blocked.test/</url><blocked>true</blocked></mirror>
                  </mirrors>
                  <profiles><profile><id>work</id>
                    <properties><gpg.passphrase>SECRET</gpg.passphrase></properties>
                    <repositories><repository><id>own</id><url>https://u:SECRET@own.test:8443/r</url>
                      <snapshots><enabled>false</enabled></snapshots></repository></repositories>
                  </profile></profiles>
                  <activeProfiles><activeProfile>work</activeProfile></activeProfiles>
                </settings>""");

        XmlElement written = XmlElement.parse(read().toolSetup(3128).files().get(".m2/settings.xml"))
                .orElseThrow();

        assertThat(reachable()).containsExactly("mirror.test:443", "own.test:8443");
        assertThat(written.text("mirrors/mirror/id")).isEqualTo("a&b");
        assertThat(written.text("profiles/profile/repositories/repository/snapshots/enabled"))
                .isEqualTo("false");
        assertThat(written.text("activeProfiles/activeProfile")).isEqualTo("work");
        assertThat(written.all("proxies/proxy/host").map(XmlElement::text)).containsExactly("127.0.0.1", "127.0.0.1");
        assertThat(read().toolSetup(null).files().get(".m2/settings.xml")).doesNotContain("prox");
    }

    @Test
    void readsCargosSettingsAndLearnsDownloadHostsFromItsCache() throws IOException {
        write("home/.cargo/config.toml", """
                [source.crates-io]
                replace-with = "near"
                [source.near]
                registry = "sparse+https://near.test/index/"
                [source.other]
                replace-with = "vendored"
                [source.vendored]
                directory = "/srv/vendor"
                [registries]
                work = { index = "sparse+https://work.test/", token = "SECRET" }
                """);
        write("home/.cargo/registry/index/index.test-0123456789abcdef/config.json", "{\"dl\": \"https://dl.test/c\"}");
        environment.put("CARGO_REGISTRIES_MORE_INDEX", "sparse+https://u:SECRET@more.test/");
        environment.put("CARGO_REGISTRIES_MORE_TOKEN", "SECRET");

        assertThat(reachable())
                .containsExactly("work.test:443", "near.test:443", "more.test:443", "index.test", "dl.test");
        assertThat(read().toolSetup(null).files().get(".cargo/config.toml"))
                .contains("source.crates-io.replace-with = 'near'", "sparse+https://work.test/")
                .doesNotContain("vendor");
        assertThat(environment.keySet().stream().filter(UserRegistrySettings::reads))
                .containsExactlyInAnyOrder("CARGO_REGISTRIES_MORE_INDEX", "CARGO_REGISTRIES_MORE_TOKEN");
    }

    @Test
    void brokenFilesAndExternalEntitiesCountAsEmpty() throws IOException {
        Path outside = write("outside", "https://entity.test/");
        write("home/.m2/settings.xml", """
                <!DOCTYPE settings [<!ENTITY x SYSTEM "%s">]>
                <settings><mirrors><mirror><url>&x;</url></mirror></mirrors></settings>""".formatted(outside.toUri()));
        write("home/.cargo/config.toml", "[[[ = ");
        write("home/.pip/pip.conf", "  \0=\n[\n=\n   x");
        Files.createDirectories(root.resolve("home/.npmrc"));

        assertThat(reachable()).isEmpty();
        assertThat(read().toolSetup(null)).isEqualTo(new SandboxPackageConfig(Map.of(), Map.of(), Map.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "file:///srv/npm",
                "http://127.1/",
                "http://npm.test:99999/",
                "http://[:::]/",
                "https://ann:12/SECRET@npm.test/",
                "https://ann:12#SECRET@npm.test/",
                "https://npm.test/\nscript-shell=x"
            })
    void leavesOutWhatIsNotAPlainHttpUrl(String url) {
        environment.put("npm_config_registry", url);

        assertThat(reachable()).isEmpty();
    }

    @Test
    void asksAToolForItsDefaultOnceAndOutsideAnyRepository() throws IOException {
        Path npm = write("bin/npm", "#!/bin/sh\necho \"$PWD $NPM_TOKEN\" >>\"$0.runs\"; echo https://default.test/\n");
        Files.setPosixFilePermissions(npm, PosixFilePermissions.fromString("rwx------"));
        environment.putAll(Map.of("PATH", ".::" + npm.getParent(), "NPM_TOKEN", "SECRET"));

        assertThat(reachable()).containsExactly("default.test");
        assertThat(read().registries()).isEmpty();
        assertThat(root.resolve("bin/npm.runs")).hasContent("/ \n");
    }

    @Test
    void theInstalledNpmAndMavenTellTheirDefaults() throws IOException {
        Path home = Files.createDirectory(root.resolve("home"));
        HostPackageEnvironment machine = new HostPackageEnvironment(home, Map.of("PATH", System.getenv("PATH")), root);

        for (PackageManagerSettings tool :
                List.of(new NpmRegistrySettings(machine), new MavenRegistrySettings(machine))) {
            assertThat(tool.registries().count() + tool.defaults().count()).isPositive();
        }
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void pointsEveryToolAtTheProxy() throws IOException {
        Path jdk = write("usr/lib/jvm/17/conf/net.properties", "jdk.kept=1\nhttp.proxyPassword=SECRET\n");

        SandboxPackageConfig setup = read().toolSetup(3128);

        assertThat(setup.env())
                .containsEntry("http_proxy", "http://127.0.0.1:3128")
                .containsEntry("HTTPS_PROXY", "http://127.0.0.1:3128")
                .containsEntry("NO_PROXY", "localhost,127.0.0.1,::1")
                .doesNotContainKey("JAVA_TOOL_OPTIONS");
        assertThat(setup.env().get("GRADLE_OPTS")).contains("-Dhttps.proxyPort=3128");
        assertThat(setup.files().get(".gradle/gradle.properties")).contains("systemProp.https.proxyPort=3128\n");
        assertThat(setup.files().get(".yarnrc.yml")).contains("httpsProxy: \"http://127.0.0.1:3128\"");
        assertThat(setup.replacements().get(jdk.toRealPath())).contains("jdk.kept=1\n", "https.proxyPort=3128\n");
    }

    @Test
    void findsEachToolsCredentialsAndKeepsThemOutOfTheSandboxsFiles() throws IOException {
        write(
                "home/.npmrc",
                "@a:registry=https://a.test/team/npm\n//a.test/:_authToken=${A_TOKEN}\n//b.test/:username=ann\n//b.test/:_password=U0VDUkVU\n//unset.test/:_authToken=${UNSET}\n");
        write("home/.yarnrc.yml", "npmScopes:\n  c: {npmRegistryServer: 'http://c.test', npmAuthToken: SECRET}\n");
        write("home/.config/pip/pip.conf", "[global]\nindex-url = https://d.test/simple\n");
        write(
                "home/.netrc",
                "machine other.test login bob password no\nmachine d.test\n login ann\n password SECRET\n");
        environment.putAll(Map.of("A_TOKEN", "SECRET", "UV_INDEX", "e=https://ann:SECRE%54@e.test/simple"));
        String basic = "Basic YW5uOlNFQ1JFVA==";

        assertThat(read().registries())
                .extracting(
                        registry -> registry.url() + " " + registry.headers().get("Authorization"))
                .containsExactly(
                        "https://a.test:443/team/npm/ Bearer SECRET",
                        "https://a.test:443/ Bearer SECRET",
                        "https://b.test:443/ " + basic,
                        "http://c.test:80/ Bearer SECRET",
                        "https://d.test:443/simple/ " + basic,
                        "https://e.test:443/simple/ " + basic);
        assertThat(read().referencedVariables()).containsExactlyInAnyOrder("A_TOKEN", "UNSET");
    }
}
