package dev.coppice.orchestrator.cli.input;

import dev.coppice.worker.filesystem.HostFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the repository that holds a folder, as tasks name it. */
public final class RepositoryFolder {
    private RepositoryFolder() {}

    /** A folder that is gone can still be named. */
    public static String of(Path folder) {
        Path given = folder.toAbsolutePath().normalize();
        return HostFiles.realPath(given)
                .map(real -> Stream.iterate(real, Objects::nonNull, Path::getParent)
                        .filter(path -> Files.exists(path.resolve(".git")))
                        .findFirst()
                        .orElse(real))
                .orElse(given)
                .toString();
    }
}
