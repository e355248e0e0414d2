package dev.coppice.worker.setup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.function.Predicate;

/**
 * Moves one folder's contents over another's, with the result of {@code cp -a}. It follows no link, and descends only into
 * folders that both have, so a new folder costs one rename whatever it holds. No process may be writing to either.
 */
final class FolderMerge {
    private static final String MODE = "unix:mode";

    private FolderMerge() {}

    /** False if a folder would meet a file or link, or if a file would be replaced that is not {@code replaceable}. */
    static boolean fits(Path from, Path to, Predicate<Path> replaceable) {
        if (!Files.exists(to, NOFOLLOW_LINKS)) {
            return true;
        }
        if (!isFolder(from) || !isFolder(to)) {
            return !isFolder(from) && !isFolder(to) && replaceable.test(to);
        }
        return FileTrees.children(from).stream()
                .allMatch(child -> fits(child, to.resolve(child.getFileName()), replaceable));
    }

    /** If it is interrupted, a second call moves the rest. The folders that it was in may then be newer, and writable. */
    static void move(Path from, Path to) throws IOException {
        if (!isFolder(from)) {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
            return;
        }
        Object mode = Files.getAttribute(from, MODE);
        FileTime time = Files.getLastModifiedTime(from);
        FileTrees.unlock(from);
        if (isFolder(to)) {
            FileTrees.unlock(to);
        }
        if (isFolder(to) && !FileTrees.children(to).isEmpty()) {
            for (Path child : FileTrees.children(from)) {
                move(child, to.resolve(child.getFileName()));
            }
            Files.delete(from);
        } else {
            // An empty folder is replaced, so that an overlay's upper layer keeps its extended attributes.
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        }
        Files.setLastModifiedTime(to, time);
        Files.setAttribute(to, MODE, mode);
    }

    private static boolean isFolder(Path path) {
        return Files.isDirectory(path, NOFOLLOW_LINKS);
    }
}
