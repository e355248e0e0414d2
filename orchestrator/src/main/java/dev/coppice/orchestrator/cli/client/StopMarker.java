package dev.coppice.orchestrator.cli.client;

import dev.coppice.orchestrator.install.CoppiceFolders;
import java.io.File;
import java.io.IOException;

/** A file that tells a stop from a crash, so that a command left waiting does not undo {@code coppice stop}. */
public record StopMarker(CoppiceFolders folders) {
    private File file() {
        return folders.run().resolve("stopped").toFile();
    }

    boolean isSet() {
        return file().exists();
    }

    /** Best effort: a full disk must not keep the server from stopping. */
    public boolean set() {
        try {
            return file().createNewFile();
        } catch (IOException e) {
            return false;
        }
    }

    public boolean clear() {
        return file().delete();
    }
}
