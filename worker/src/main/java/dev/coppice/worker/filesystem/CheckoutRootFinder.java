package dev.coppice.worker.filesystem;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the top of the git checkout that holds a folder, without running git. */
public final class CheckoutRootFinder {
    private CheckoutRootFinder() {}

    /** {@code folder} is a real path. Empty outside any checkout. */
    public static Optional<Path> of(Path folder) {
        return Stream.iterate(folder, Objects::nonNull, Path::getParent)
                .filter(level -> Files.exists(level.resolve(".git")))
                .findFirst();
    }
}
