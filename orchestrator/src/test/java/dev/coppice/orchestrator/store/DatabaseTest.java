package dev.coppice.orchestrator.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
    @TempDir
    Path folder;

    @Test
    void keepsWhatWasStoredWhateverTheFolderIsCalled() throws IOException {
        Path file = Files.createDirectory(folder.resolve("what? 100% é")).resolve("coppice.db");
        try (Database database = Database.open(file)) {
            database.write(tables -> tables.queue().setMark("name", "value"));
        }
        try (Database database = Database.open(file)) {
            assertThat(database.<Optional<String>>read(tables -> tables.queue().mark("name")))
                    .contains("value");
        }
        assertThat(file).isNotEmptyFile();
    }

    @Test
    void leavesANewerDatabaseUntouched() throws IOException {
        Path file = folder.resolve("coppice.db");
        Jdbi.create("jdbc:sqlite:" + file).useHandle(handle -> handle.execute("PRAGMA user_version = 999"));
        byte[] before = Files.readAllBytes(file);

        assertThatThrownBy(() -> Database.open(file))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("newer Coppice");
        assertThat(file).hasBinaryContent(before);
    }

    @Test
    void explainsADamagedFile() throws IOException {
        Path file = Files.writeString(
                folder.resolve("coppice.db"), "not a database, though long enough to pass for one".repeat(20));

        assertThatThrownBy(() -> Database.open(file))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("move a damaged file away");
    }
}
