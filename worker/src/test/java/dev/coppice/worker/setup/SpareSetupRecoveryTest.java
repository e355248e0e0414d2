package dev.coppice.worker.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import dev.coppice.worker.step.StepResult;
import dev.coppice.worker.step.StepRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class SpareSetupRecoveryTest {
    private static final List<String> MADE = List.of("home/tool", "workspace/deps/a", "workspace/deps/b", "git/config");

    @TempDir
    Path root;

    /** As a server that has just started. It gets no cache, since the entry may be gone by then. */
    private StepResult moveIn(AttemptFolder folder) throws IOException {
        HomeSpec home = new HomeSpec(root.resolve("home"), List.of(), List.of(), List.of(), List.of(), Map.of());
        TurnSpec spec = new TurnSpec(
                "1.1",
                1,
                "",
                "install",
                null,
                null,
                WorkingFoldersAndServices.NONE,
                false,
                false,
                new RepositorySpec(root, "", null, "", "work", false, "", null, List.of(), List.of()),
                null,
                new SandboxSpec(root, home, Map.of(), Map.of(), List.of(), null, null, null),
                null,
                null);
        StepRunner steps = new StepRunner(spec, folder, null, Map.of(), null);
        return new SpareSetupInstaller(
                        new SetupCommandRunner(spec, folder, steps, null, null, null), null, folder, steps, null)
                .moveIn()
                .orElseThrow();
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    @ParameterizedTest
    @FieldSource("MADE")
    void aMoveThatACrashInterruptedIsFinishedAndLoggedOnce(String stopsAt) throws IOException {
        AttemptFolder folder = new AttemptFolder(root.resolve("1.1"));
        Path spare = folder.turn(1).resolve("spare-setup/spare");
        for (String file : MADE) {
            write(spare.resolve(file.startsWith("git/") ? file : "files/" + file), file);
        }
        write(folder.workspace().resolve("tracked"), "kept");
        Files.createDirectories(folder.git());
        // No file can be renamed over a folder, so the move ends there.
        write(folder.box().resolve(stopsAt).resolve("obstacle"), "");
        assertThatIOException().isThrownBy(() -> moveIn(folder));
        FileTrees.delete(folder.box().resolve(stopsAt));

        StepResult result = moveIn(folder);

        assertThat(result.succeeded()).isTrue();
        assertThat(moveIn(folder)).isEqualTo(result);
        assertThat(MADE)
                .allSatisfy(file -> assertThat(folder.box().resolve(file)).hasContent(file));
        assertThat(folder.workspace().resolve("tracked")).hasContent("kept");
        assertThat(Files.readString(folder.log())).containsOnlyOnce("Reused");
    }
}
