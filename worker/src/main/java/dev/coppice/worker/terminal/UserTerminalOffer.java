package dev.coppice.worker.terminal;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.threads.IoSupplier;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** The folder in which {@code coppice attach} offers a terminal to the server's turn. The command holds a lock for as long as it lives, since a link that it left behind could lead to another of the user's terminals. */
public record UserTerminalOffer(Path folder) {
    /** For the command. Empty if another holds it. {@code term} is the terminal's type. */
    public Optional<Closeable> offer(String term) throws IOException {
        FileTrees.createPrivate(folder);
        FileChannel channel = FileChannel.open(lock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            return Optional.empty();
        }
        Files.deleteIfExists(Pseudoterminal.link(folder));
        release();
        Files.writeString(folder.resolve("term"), term);
        return Optional.of(() -> {
            try (channel) {
                FileTrees.delete(folder);
            }
        });
    }

    /** Whether the command is to have a {@link Pseudoterminal} open here. */
    public boolean isWanted() {
        return Files.exists(wanted());
    }

    /** For the turn. Waits until the terminal is open, and returns its type. Empty if nobody is there, or once it is {@code stopped}. */
    public Optional<String> request(IoSupplier<Boolean> stopped) throws IOException, InterruptedException {
        try {
            Files.write(wanted(), new byte[0]);
            while (isOffered() && !stopped.get()) {
                if (Files.exists(Pseudoterminal.link(folder))) {
                    return Optional.of(Files.readString(folder.resolve("term")));
                }
                Thread.sleep(20);
            }
            return Optional.empty();
        } catch (NoSuchFileException left) {
            return Optional.empty();
        }
    }

    /** The terminal may close a moment before the command ends. */
    public boolean isOpen() throws IOException {
        return Files.exists(Pseudoterminal.link(folder)) && isOffered();
    }

    private boolean isOffered() throws IOException {
        try (FileChannel channel = FileChannel.open(lock(), StandardOpenOption.WRITE)) {
            return channel.tryLock() == null;
        } catch (NoSuchFileException left) {
            return false;
        }
    }

    public void release() throws IOException {
        Files.deleteIfExists(wanted());
    }

    private Path lock() {
        return folder.resolve("lock");
    }

    private Path wanted() {
        return folder.resolve("wanted");
    }
}
