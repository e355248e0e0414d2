package dev.coppice.worker.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.home.ExposedCredentialFileFinder.Given;
import dev.coppice.worker.spec.HomeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExposedCredentialFileFinderTest {
    @Test
    void whatTheUserShowsCopyOnWriteIsReadButNoPackageCache(@TempDir Path home) throws IOException {
        List<String> read = List.of(".m2/settings.xml", ".tool/state", ".tool/a/b/.env", ".tool/a/b/id_rsa");
        List<String> others = List.of(".m2/repository/settings.xml", ".cache/pip/pip.conf", ".tool/a/b/blob");
        for (String name : Stream.concat(read.stream(), others.stream()).toList()) {
            Files.createDirectories(home.resolve(name).resolveSibling(""));
            Files.writeString(home.resolve(name), "password=made-up\n");
        }
        List<Path> shown =
                Stream.of(".m2", ".tool", ".cache/pip").map(home::resolve).toList();

        List<Given> given = ExposedCredentialFileFinder.inHome(
                new HomeSpec(home, List.of(), List.of(), shown, List.of(), Map.of()));

        assertThat(given).extracting(file -> file.name().substring(2)).containsExactlyInAnyOrderElementsOf(read);
        assertThat(given)
                .allSatisfy(
                        file -> assertThat(CachingCredentialScanner.in(file)).containsKey("made-up"));
    }
}
