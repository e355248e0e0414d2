package dev.coppice.orchestrator.app;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the background server's log short. It is the process's own output, so it is copied and emptied, not renamed. */
final class ServerLogTrimmer {
    static final long LARGEST = 5L << 20;

    private static final Logger LOG = LoggerFactory.getLogger(ServerLogTrimmer.class);
    private static final int OLDER_KEPT = 3;

    private final Path file;

    ServerLogTrimmer(Path file) {
        this.file = file;
    }

    void rotateIfLarge() {
        if (file.toFile().length() < LARGEST) {
            return;
        }
        try (FileChannel log = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            // Whole before anything is moved, so that a full disk costs no older log.
            Path copy = Files.copy(file, older(0), StandardCopyOption.REPLACE_EXISTING);
            try (FileChannel late = FileChannel.open(copy, StandardOpenOption.APPEND)) {
                log.transferTo(late.size(), LARGEST, late);
                log.truncate(0);
            }
            for (int age = OLDER_KEPT; age > 0; age--) {
                if (Files.exists(older(age - 1))) {
                    Files.move(older(age - 1), older(age), StandardCopyOption.REPLACE_EXISTING);
                }
            }
        } catch (IOException e) {
            LOG.warn("cannot rotate {}: {}", file, e.toString());
        }
    }

    private Path older(int age) {
        return file.resolveSibling(file.getFileName() + "." + age);
    }
}
