package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The data folder, held by one server at a time. */
final class LockedDataFolder {
    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    private static final Set<PosixFilePermission> PRIVATE_FILE = PosixFilePermissions.fromString("rw-------");

    private final CoppiceFolders folders;
    private final FileLock lock;
    private final Optional<Object> lockFile;

    private LockedDataFolder(CoppiceFolders folders, FileLock lock) {
        this.folders = folders;
        this.lock = lock;
        this.lockFile = identity(folders);
    }

    /** Empty if another server holds it. The kernel frees the lock however this process ends. */
    static Optional<LockedDataFolder> take(CoppiceFolders folders) throws IOException {
        for (Path folder : List.of(folders.run(), folders.store(), folders.attempts())) {
            Files.setPosixFilePermissions(FileTrees.createPrivate(folder), PRIVATE);
        }
        FileChannel channel = FileChannel.open(
                folders.run().resolve("server.lock"),
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PRIVATE_FILE));
        FileLock lock = channel.tryLock();
        if (lock == null) {
            channel.close();
            return Optional.empty();
        }
        Files.deleteIfExists(folders.socket());
        // SQLite unpacks its native library here, where a killed server's copy is found again.
        Path unpacked = folders.run().resolve("native");
        FileTrees.delete(unpacked);
        folders.requireRoomToStart();
        // As after a restore from a backup that kept no modes.
        for (Path file : FileTrees.children(folders.store())) {
            Set<PosixFilePermission> mode = Files.getPosixFilePermissions(file);
            if (mode.retainAll(PRIVATE)) {
                Files.setPosixFilePermissions(file, mode);
            }
        }
        System.setProperty(
                "org.sqlite.tmpdir", FileTrees.createPrivate(unpacked).toString());
        return Optional.of(new LockedDataFolder(folders, lock));
    }

    Database openDatabase() throws IOException {
        Database database = Database.open(privateFile("coppice.db"));
        // If the database was replaced, a new attempt must not find the journal of an old one under its id.
        long highest = FileTrees.children(folders.attempts()).stream()
                .flatMap(folder -> TaskReference.parse(folder.getFileName().toString()).stream())
                .mapToLong(TaskReference::task)
                .max()
                .orElse(0);
        database.write(tables -> tables.tasks().skipPast(highest));
        return database;
    }

    /** The same across restarts, so that a browser stays signed in. Deleting the file makes a new one. */
    String token() throws IOException {
        return random("token");
    }

    /** Names a worker's folder to its orchestrator. */
    String instance() throws IOException {
        return random("instance").substring(0, 16);
    }

    private String random(String name) throws IOException {
        Path file = privateFile(name);
        if (Files.readString(file).isBlank()) {
            byte[] random = new byte[32];
            new SecureRandom().nextBytes(random);
            Files.writeString(file, HexFormat.of().formatHex(random) + "\n");
        }
        return Files.readString(file).strip();
    }

    private Path privateFile(String name) throws IOException {
        Path file = folders.store().resolve(name);
        return Files.exists(file) ? file : Files.createFile(file, PosixFilePermissions.asFileAttribute(PRIVATE_FILE));
    }

    /** False once the folder has been deleted, after which no command could find this server. */
    boolean isHeld() {
        return lock.isValid() && lockFile.equals(identity(folders));
    }

    private static Optional<Object> identity(CoppiceFolders folders) {
        try {
            return Optional.ofNullable(
                    Files.readAttributes(folders.run().resolve("server.lock"), BasicFileAttributes.class)
                            .fileKey());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Takes the socket away. The lock goes only with the process, whose threads may still be writing. */
    void close() throws IOException {
        if (isHeld()) {
            Files.deleteIfExists(folders.socket());
        }
    }
}
