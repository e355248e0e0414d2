package dev.coppice.worker.home;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.spec.HomeSpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HomeSettingsCopierTest {
    @Test
    void largePartsAndLinksToThemAreLeftToMount(@TempDir Path folder) throws IOException {
        Path home = folder.resolve("home");
        Path skills = home.resolve("skills");
        Path large = Files.createDirectories(skills.resolve("large"));
        try (RandomAccessFile data = new RandomAccessFile(large.resolve("data").toFile(), "rw")) {
            data.setLength(20 << 20);
        }
        Path deep = Files.createDirectories(skills.resolve("small/deep"));
        Files.writeString(deep.resolve("note"), "text");
        Path link = Files.createSymbolicLink(deep.resolve("link"), large);
        Path target = Files.createDirectory(folder.resolve("private"));

        List<Path> left = HomeSettingsCopier.fill(
                new HomeSpec(home, List.of(skills), List.of(), List.of(), List.of(), Map.of()),
                new ReadableHostPaths(home, List.of()),
                target);

        assertThat(left).containsExactly(large, link);
        assertThat(target.resolve("skills/small/deep/note")).hasContent("text");
    }
}
