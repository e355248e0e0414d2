package dev.coppice.orchestrator.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.error.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
    @TempDir
    Path folder;

    @Test
    void aStatementThatFailedWorksAgain() {
        try (Database database = Database.open(folder.resolve("coppice.db"))) {
            assertThatThrownBy(() -> database.write(tables -> tables.values().set("name", null)))
                    .hasMessageContaining("NOT NULL");

            database.write(tables -> tables.values().set("name", "value"));

            Optional<String> stored = database.read(tables -> tables.values().get("name"));
            assertThat(stored).contains("value");
        }
    }

    @Test
    void keepsWhatWasStoredWhateverTheFolderIsCalled() throws IOException {
        Path file = Files.createDirectory(folder.resolve("what? 100% é")).resolve("coppice.db");
        try (Database database = Database.open(file)) {
            database.write(tables -> tables.values().set("name", "value"));
        }
        try (Database database = Database.open(file)) {
            assertThat(database.<Optional<String>>read(tables -> tables.values().get("name")))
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
                .hasMessageContaining("is damaged")
                .hasMessageContaining("move the file away");
    }

    @Test
    void leavesTheLogOfAKilledNewerServerUntouched() throws IOException {
        Path file = folder.resolve("coppice.db");
        Path log = folder.resolve("coppice.db-wal");
        try (Handle newer = Jdbi.open("jdbc:sqlite:" + folder.resolve("live"))) {
            newer.createQuery("PRAGMA journal_mode = WAL").mapTo(String.class).one();
            newer.execute("PRAGMA user_version = 999");
            Files.copy(folder.resolve("live"), file);
            Files.copy(folder.resolve("live-wal"), log);
        }
        byte[] fileBefore = Files.readAllBytes(file);
        byte[] logBefore = Files.readAllBytes(log);

        assertThatThrownBy(() -> Database.open(file)).hasMessageContaining("newer Coppice");

        assertThat(file).hasBinaryContent(fileBefore);
        assertThat(log).hasBinaryContent(logBefore);
    }

    @Test
    void explainsADamagedTableAndStillReadsTheOthers() throws IOException {
        Path file = folder.resolve("coppice.db");
        long page;
        try (Database database = Database.open(file)) {
            database.write(tables -> tables.values().set("name", "value"));
            page = database.withHandle(
                    handle -> handle.select("SELECT rootpage FROM sqlite_schema WHERE name = 'holds'")
                            .mapTo(long.class)
                            .one());
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap("?".repeat(4096).getBytes(UTF_8)), (page - 1) * 4096);
        }

        try (Database database = Database.open(file)) {
            assertThatThrownBy(() -> database.write(tables -> tables.holds().all()))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("is damaged");
            assertThat(database.<Optional<String>>read(tables -> tables.values().get("name")))
                    .contains("value");
        }
    }
}
