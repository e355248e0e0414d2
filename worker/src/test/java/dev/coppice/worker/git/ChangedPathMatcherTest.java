package dev.coppice.worker.git;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangedPathMatcherTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "sha1, bench, bench/run lib/bench/run",
        "sha256, bench, bench/run lib/bench/run",
        "sha1, bench/, bench/run lib/bench/run",
        "sha1, /bench/, bench/run",
        "sha1, ./bench, bench/run",
        "sha1, lib/*/, lib/bench/run",
        "sha1, *.js, src/a.js"
    })
    void patternsMatchAsInAGitignore(String objectFormat, String glob, String found) throws IOException {
        HostGit git = HostGit.in(folder, Map.of());
        git.run("init", "-q", "--object-format=" + objectFormat);
        for (String file : List.of("bench/run", "lib/bench/run", "src/a.js")) {
            Files.createDirectories(folder.resolve(file).getParent());
            Files.createFile(folder.resolve(file));
        }
        git.run("add", "-A");

        assertThat(ChangedPathMatcher.matching(git, null, git.run("write-tree"), List.of(glob)))
                .containsExactly(found.split(" "));
    }
}
