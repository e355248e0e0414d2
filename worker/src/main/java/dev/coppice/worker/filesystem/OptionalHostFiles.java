package dev.coppice.worker.filesystem;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Looks at files of the host that may well be absent. Unlike {@link FileTrees}, it follows links. */
public final class OptionalHostFiles {
    private OptionalHostFiles() {}

    public static Optional<Path> realPath(Path path) {
        try {
            // Most paths that are asked for are absent, and an exception costs far more than a look.
            return Files.exists(path) ? Optional.of(path.toRealPath()) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** What a link names, without following further links. Empty for anything else. */
    public static Optional<Path> linkTarget(Path link) {
        try {
            return Optional.of(link.resolveSibling(Files.readSymbolicLink(link)).normalize());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Empty unless it is a readable file. Bytes that are not UTF-8 are replaced. */
    public static String text(Path file) throws IOException {
        return Files.isRegularFile(file) && Files.isReadable(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    }

    /** For what a process or the kernel writes, and may take away at any moment. Empty on any failure. */
    public static String ascii(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
