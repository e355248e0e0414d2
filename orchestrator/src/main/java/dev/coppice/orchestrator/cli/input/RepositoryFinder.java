package dev.coppice.orchestrator.cli.input;

import dev.coppice.worker.filesystem.CheckoutRootFinder;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.nio.file.Path;

/** Finds the repository that holds a folder, as tasks name it. */
public final class RepositoryFinder {
    private RepositoryFinder() {}

    /** A folder that is gone can still be named. */
    public static String of(Path folder) {
        Path given = folder.toAbsolutePath().normalize();
        return OptionalHostFiles.realPath(given)
                .map(real -> CheckoutRootFinder.of(real).orElse(real))
                .orElse(given)
                .toString();
    }
}
