package dev.coppice.orchestrator.cli.input;

import dev.coppice.worker.filesystem.CheckoutRoot;
import dev.coppice.worker.filesystem.HostFiles;
import java.nio.file.Path;

/** Finds the repository that holds a folder, as tasks name it. */
public final class RepositoryFolder {
    private RepositoryFolder() {}

    /** A folder that is gone can still be named. */
    public static String of(Path folder) {
        Path given = folder.toAbsolutePath().normalize();
        return HostFiles.realPath(given)
                .map(real -> CheckoutRoot.of(real).orElse(real))
                .orElse(given)
                .toString();
    }
}
