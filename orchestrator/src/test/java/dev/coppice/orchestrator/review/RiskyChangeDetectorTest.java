package dev.coppice.orchestrator.review;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.ComparisonJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RiskyChangeDetectorTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "web/node_modules/left-pad, 2, generated",
        "node_modules/a, 1000, generated many_files",
        "data, 1000, many_files",
        "data, 999, ''"
    })
    void installedPackagesAndMassesOfFilesAreFlagged(String place, int files, String kinds) throws IOException {
        SampleRepository repo = SampleRepository.in(folder);
        String base = repo.commit("");
        String result = repo.commit("mkdir -p %s; (cd %s; seq %d | xargs touch)".formatted(place, place, files));

        assertThat(new DiffReader(Map::of)
                        .flags(new CommitRange(folder, base, result)).stream()
                                .map(ComparisonJson.Flag::kind)
                                .collect(Collectors.joining(" ")))
                .isEqualTo(kinds);
    }
}
