package dev.coppice.worker.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.egress.RecordedTraffic;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.secrets.SecretFingerprints;
import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.worktree.SnapshotImportResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttemptsFolderMigrationTest {
    private static final String COMMIT = "1".repeat(40);
    private static final String TREE = "2".repeat(40);
    private static final String WORK = """
        {"branch": "coppice/1.1", "commit": "c", "files": 1, "added": 1, "deleted": 0, "leakedSecrets": []}""";

    @TempDir
    Path root;

    private Path attempts;
    private AttemptFolder attempt;
    private Path turn;

    /** The records of version 0.1.0, without the fields that no version has changed. */
    @BeforeEach
    void writeAnOldTurn() throws IOException {
        attempts = root.resolve("attempts");
        attempt = new AttemptFolder(attempts.resolve("1.1"));
        turn = attempt.turn(1);
        write(turn.resolve("spec.json"), """
        {"id": "1.1", "turn": 1, "repository": {"start": "%s", "include": []},
         "agent": {"gateway": {"upstream": "http://model.test", "prices": {}}}}""".formatted(COMMIT));
        write(turn.resolve("stage.json"), """
        {"kit": "file:///data/kit", "seed": {"kind": "key", "files": 3, "hasSubmodules": false, "mounts": []}}""");
        write(turn.resolve("traffic.json"), "{\"reached\": [\"a.test\"], \"refused\": []}");
        write(turn.resolve("saved.json"), "{\"work\": %s, \"aside\": [], \"warnings\": []}".formatted(WORK));
        write(turn.resolve("result.json"), "{\"findings\": {\"work\": %s}}".formatted(WORK));
        write(turn.resolve("prints.json"), "{\"salt\": \"s\", \"prints\": {\"TOKEN\": \"abcdef\"}}");
        write(turn.resolve("beginning.json"), "{\"checkpoint\": null, \"unsaved\": false}");
        write(turn.resolve("brief/done"), "");
        write(turn.resolve("brief/scratch/out/tree"), TREE + "\n");
        write(turn.resolve("setup/pid"), "1");
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private <T> T read(String record, Class<T> type) throws IOException {
        return Journal.read(turn.resolve(record), type).orElseThrow();
    }

    private static Map<Path, String> contents(Path folder) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        FileTrees.eachFile(folder, (file, attributes) -> contents.put(file, OptionalHostFiles.ascii(file)));
        return contents;
    }

    @Test
    void everyRecordOfTheFirstReleaseReadsWhole() throws IOException {
        AttemptsFolderMigration.run(attempts);

        TurnSpec spec = read("spec.json", TurnSpec.class);
        assertThat(spec.repository().refs()).isEmpty();
        assertThat(spec.agent().gateway().routes()).isEqualTo(GatewaySpec.DEFAULT_ROUTES);
        SandboxLayout layout =
                Journal.read(attempt.layout(1), SandboxLayout.class).orElseThrow();
        assertThat(layout.turnFiles()).isEqualTo(Path.of("/data/kit"));
        assertThat(layout.template())
                .isEqualTo(new TemplateDescription(
                        "key",
                        3,
                        false,
                        List.of(),
                        List.of(),
                        new TemplateDescription.Checkout(COMMIT, attempt.objects(), List.of(), List.of()),
                        null));
        assertThat(read("traffic.json", RecordedTraffic.class).refusedRoutes()).isEmpty();
        SavedWork work = new SavedWork("coppice/1.1", "c", 1, 1, 0, List.of(), List.of(), List.of());
        assertThat(SnapshotImportResult.read(attempt.saved(1)))
                .isEqualTo(new SnapshotImportResult(work, List.of(), List.of(), List.of(), List.of(), List.of()));
        assertThat(turn.resolve("result.json")).content().contains("\"refusedRoutes\":[]", "\"conflicts\":[]");
        assertThat(read("secret-fingerprints.json", SecretFingerprints.class).byName())
                .containsEntry("TOKEN", "abcdef");
        assertThat(attempt.readPreparedWorktree(1)).contains(new WorktreeReadyMarker(true, TREE));
    }

    @Test
    void whatALaterVersionWroteIsKept() throws IOException {
        write(turn.resolve("spec.json"), """
        {"repository": {"refs": ["release"]}, "agent": {"gateway": {"routes": []}}}""");
        write(turn.resolve("saved.json"), "{\"conflicts\": [\"file\"]}");
        write(turn.resolve("beginning.json"), "{\"checkpoint\": {\"commit\": \"c\"}}");

        AttemptsFolderMigration.run(attempts);

        assertThat(read("spec.json", TurnSpec.class).repository().refs()).containsExactly("release");
        assertThat(read("spec.json", TurnSpec.class).agent().gateway().routes()).isEmpty();
        assertThat(SnapshotImportResult.read(attempt.saved(1)).conflicts()).containsExactly("file");
        assertThat(attempt.unusedWorktree(1)).isEmpty();
    }

    @Test
    void aTurnThatWasStillCheckingOutGetsNoWorktreeRecord() throws IOException {
        Files.delete(turn.resolve("setup/pid"));

        AttemptsFolderMigration.run(attempts);

        assertThat(attempt.preparedWorktree(1)).doesNotExist();
    }

    @Test
    void itRunsOnceAndCanBeRepeatedAfterACrash() throws IOException {
        AttemptsFolderMigration.run(attempts);
        Map<Path, String> migrated = contents(attempts);

        Files.delete(attempts.resolve("version.json"));
        Files.move(attempt.layout(1), turn.resolve("stage.json"));
        write(turn.resolve("beginning.json"), "{}");
        write(turn.resolve("worktree.json.new"), "{\"half");
        AttemptsFolderMigration.run(attempts);
        assertThat(contents(attempts)).isEqualTo(migrated);

        Path pooled = write(attempts.resolve("pool/key/ready/file"), "");
        AttemptsFolderMigration.run(attempts);
        assertThat(pooled).exists();
    }

    @Test
    void aDamagedRecordDoesNotStopTheOthers() throws IOException {
        write(turn.resolve("spec.json"), "{\"id");
        write(turn.resolve("result.json"), "");

        AttemptsFolderMigration.run(attempts);

        assertThat(turn.resolve("spec.json")).hasContent("{\"id");
        assertThat(read("traffic.json", RecordedTraffic.class).refusedRoutes()).isEmpty();
    }

    @Test
    void noLinkIsFollowedAndTheSandboxesFoldersAreLeftAlone() throws IOException {
        Path outside = write(root.resolve("outside/turn-1/traffic.json"), "{}").getParent();
        write(outside.resolve("tree"), COMMIT);
        Path agents = write(attempt.workspace().resolve("turn-1/traffic.json"), "{}");
        Files.createSymbolicLink(attempts.resolve("2.1"), outside.getParent());
        Files.createSymbolicLink(attempt.turn(2), outside);
        for (String record : List.of("traffic.json", "brief/scratch/out/tree")) {
            Files.delete(turn.resolve(record));
            Files.createSymbolicLink(
                    turn.resolve(record), outside.resolve(Path.of(record).getFileName()));
        }
        Map<Path, String> before = contents(outside);

        AttemptsFolderMigration.run(attempts);

        assertThat(contents(outside)).isEqualTo(before);
        assertThat(agents).hasContent("{}");
        assertThat(turn.resolve("traffic.json")).isSymbolicLink();
        assertThat(attempt.readPreparedWorktree(1)).contains(new WorktreeReadyMarker(true, null));
    }
}
