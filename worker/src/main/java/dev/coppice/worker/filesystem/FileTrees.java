package dev.coppice.worker.filesystem;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works on folders that an agent has written to: follows no link, and is not stopped by a mode of 000. */
public final class FileTrees {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");

    private FileTrees() {}

    public static Path createPrivate(Path folder) throws IOException {
        return Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    }

    /** Deletes a file, a link or a whole folder. */
    public static void delete(Path path) throws IOException {
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            unlock(path);
            for (Path child : children(path)) {
                delete(child);
            }
        }
        Files.deleteIfExists(path);
    }

    /** For Coppice's own folders only. */
    public static void copy(Path from, Path to) throws IOException {
        if (Files.isDirectory(from)) {
            createPrivate(to);
            for (Path child : children(from)) {
                copy(child, to.resolve(child.getFileName()));
            }
        } else {
            Files.copy(from, to);
        }
    }

    /** When a file was written, by the file system's own clock, in seconds as {@code find} takes them. */
    public static String timeOf(Path file) throws IOException {
        Instant time = Files.getLastModifiedTime(file).toInstant();
        return String.format(Locale.ROOT, "%d.%09d", time.getEpochSecond(), time.getNano());
    }

    public static boolean isOlder(Path file, Duration age) {
        return System.currentTimeMillis() - file.toFile().lastModified() > age.toMillis();
    }

    /** Each time is read once, since it may change during the sort. */
    public static <T> List<T> latestFirst(List<T> items, Function<T, Path> dated) {
        return items.stream()
                .map(item -> Map.entry(item, dated.apply(item).toFile().lastModified()))
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Sorted by name; none if the folder is missing or unreadable. */
    public static List<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }

    /** Makes each step from {@code root} down to {@code folder} a real folder, replacing whatever else stands there. */
    public static Path forceFolder(Path root, Path folder) throws IOException {
        if (!folder.normalize().startsWith(root)) {
            throw new IOException(folder + " is outside " + root);
        }
        if (!folder.equals(root)) {
            forceFolder(root, requireNonNull(folder.getParent()));
        }
        if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
            Files.deleteIfExists(folder);
            Files.createDirectory(folder);
        }
        unlock(folder);
        return folder;
    }

    /** Clears the way for a new file below {@code root}, and returns its path. */
    public static Path clear(Path root, Path file) throws IOException {
        forceFolder(root, requireNonNull(file.normalize().getParent()));
        delete(file);
        return file;
    }

    /** Gives a real folder's owner full access again. */
    public static void unlock(Path folder) throws IOException {
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(folder, NOFOLLOW_LINKS);
        if (permissions.addAll(OWNER_ONLY)) {
            Files.setPosixFilePermissions(folder, permissions);
        }
    }

    /** Visits every entry that is not a folder. Entries that vanish or cannot be read are passed over. */
    public static void eachFile(Path root, BiConsumer<Path, BasicFileAttributes> visitor) throws IOException {
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                visitor.accept(file, attributes);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException e) {
                return FileVisitResult.CONTINUE;
            }
        });
    }
}
