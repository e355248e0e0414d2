package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Folders;
import java.io.File;
import java.io.IOException;

/** A file that tells a stop from a crash, so that a command left waiting does not undo {@code coppice stop}. */
record StopMark(Folders folders) {
    private File file() {
        return folders.run().resolve("stopped").toFile();
    }

    boolean isSet() {
        return file().exists();
    }

    /** Best effort: a full disk must not keep the server from stopping. */
    boolean set() {
        try {
            return file().createNewFile();
        } catch (IOException e) {
            return false;
        }
    }

    boolean clear() {
        return file().delete();
    }
}
