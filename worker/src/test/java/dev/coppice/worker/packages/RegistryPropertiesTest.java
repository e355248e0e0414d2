package dev.coppice.worker.packages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class RegistryPropertiesTest {
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("a", "1", "@", ":", "%40", "&", "<", ">", "&amp;", "]]>", "=", "é")
                .list()
                .ofMaxSize(8)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 300)
    void anAddressLosesItsLoginAndQuery(
            @ForAll("texts") String secret, @ForAll @IntRange(min = 1, max = 65_535) int port) {
        String plain = "registry.test:" + port + "/simple";

        assertThat(SanitizedRegistryUrl.parse(
                        "https://user:" + secret + "@" + plain + "?key=" + secret.replace("@", "")))
                .contains(new SanitizedRegistryUrl("https://" + plain, "registry.test", port));
    }

    @Example
    void aTokenInThePathIsLeftOutAndANameIsKept() {
        String uuid = "123e4567-e89b-12d3-a456-426614174000";
        assertThat(Stream.of("/q8Zr2LmX0vT5nB7c/a/", "/0f3a9c7e1b5d24680f3a9c7e1b5d2468/a/", "/auth/" + uuid + "/a/"))
                .allSatisfy(path -> assertThat(SanitizedRegistryUrl.parse("https://registry.test" + path)
                                .orElseThrow()
                                .url())
                        .matches("https://registry.test(/auth)?/token-left-out/a/"));
        assertThat(Stream.of("/MyCompanyReleases2024/", "/maven2-public-group-v2", "/_packaging/" + uuid + "/npm/"))
                .allSatisfy(path -> assertThat(SanitizedRegistryUrl.parse("https://registry.test" + path)
                                .orElseThrow()
                                .url())
                        .endsWith(path));
    }

    @Property(seed = "1", tries = 100)
    void xmlGivesBackTheText(@ForAll("texts") String text) {
        assertThat(XmlElement.parse("<a>" + XmlElement.tag("b", XmlElement.escape(text)) + "</a>")
                        .map(xml -> xml.text("b")))
                .contains(text);
    }

    @Property(seed = "1", tries = 50)
    void npmAndPipSettingsAreReadHoweverTheyAreSpaced(
            @ForAll @IntRange(max = 3) int spaces, @ForAll boolean crlf, @ForAll("texts") String comment)
            throws IOException {
        Path home = Files.createTempDirectory("home");
        String equals = " ".repeat(spaces) + "=" + " ".repeat(spaces);
        String end = (crlf ? "\r\n" : "\n") + "#" + comment + "\n";
        try {
            Files.writeString(home.resolve(".npmrc"), end + "registry" + equals + "https://npm.test/" + end);
            Files.writeString(
                    Files.createDirectory(home.resolve(".pip")).resolve("pip.conf"),
                    "[global]" + end + "index-url" + equals + "https://pip.test/" + end);
            HostPackageEnvironment machine = new HostPackageEnvironment(home, Map.of(), home);

            assertThat(Stream.concat(
                            new NpmRegistrySettings(machine).registries(),
                            new PipRegistrySettings(machine).registries()))
                    .map(registry -> registry.url().getHost())
                    .containsExactly("npm.test", "pip.test");
        } finally {
            FileTrees.delete(home);
        }
    }
}
