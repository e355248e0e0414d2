package dev.coppice.orchestrator.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.review.SampleRepository;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PinsMigrationTest extends QueueFixture {
    private SampleRepository repository;
    private UserEnvironment user;
    private TaskRefs refs;
    private String ours;
    private String foreign;

    @BeforeEach
    void pinTwoCommitsWithoutASuffix() throws IOException {
        repository = SampleRepository.in(Files.createDirectory(folder.resolve("repo")));
        ours = repository.commit("echo 1 >a");
        foreign = repository.commit("echo 2 >a");
        repository.run("for c in " + ours + " " + foreign + "; do git update-ref refs/coppice/base/$c $c; done");
        database.withHandle(handle -> handle.execute(
                "INSERT INTO old_pins VALUES (?, ?)", repository.folder().toString(), ours));
        user = new UserEnvironment(settings, Map.of("PATH", "/usr/bin:/bin"));
        refs = new TaskRefs(store, user);
    }

    @Test
    void onlyThisDataFoldersPinsAreRenamed() throws IOException {
        PinsMigration.run(store, user, refs);

        assertMigrated();
    }

    @Test
    void aRepositoryThatIsAwayIsMigratedWhenItIsBack() throws IOException {
        Path away = Files.move(repository.folder(), folder.resolve("away"));
        PinsMigration.run(store, user, refs);
        Files.move(away, repository.folder());

        PinsMigration.run(store, user, refs);

        assertMigrated();
    }

    @Test
    void aLockedPinStaysUntilTheNextStart() throws IOException {
        Path lock = Files.createFile(repository.folder().resolve(".git/refs/coppice/base/" + ours + ".lock"));
        PinsMigration.run(store, user, refs);
        assertThat(repository.run("git rev-parse refs/coppice/base/" + ours)).isEqualTo(ours);
        Files.delete(lock);

        PinsMigration.run(store, user, refs);

        assertMigrated();
    }

    private void assertMigrated() throws IOException {
        assertThat(repository
                        .run("git for-each-ref --format='%(refname) %(objectname)' refs/coppice")
                        .lines())
                .containsExactlyInAnyOrder(
                        refs.pinOf(ours) + " " + ours, "refs/coppice/base/" + foreign + " " + foreign);
        assertThat(store.<Map<Path, Set<String>>>read(tables -> tables.refs().oldPins()))
                .isEmpty();
    }
}
