package dev.coppice.worker.home;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.spec.HomeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Fills a private home with the listed settings. Links are resolved, and parts too large to copy are left to mount. */
public final class HomeSettingsCopier {
    private static final long LARGEST_ENTRY = 16L << 20;
    private static final long LARGEST_PART = 1L << 20;
    private static final int MOST_PARTS = 500;
    private static final int FILE_OVERHEAD = 4096;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final HomeSpec spec;
    private final ReadableHostPaths readable;
    private final Path target;
    private final List<Path> tooLarge = new ArrayList<>();
    private final Deque<Path> entered = new ArrayDeque<>();
    private long bytesLeft;

    private HomeSettingsCopier(HomeSpec spec, ReadableHostPaths readable, Path target) {
        this.spec = spec;
        this.readable = readable;
        this.target = target;
    }

    /** Returns the paths to mount read-only instead. */
    public static List<Path> fill(HomeSpec spec, ReadableHostPaths readable, Path target) throws IOException {
        HomeSettingsCopier copy = new HomeSettingsCopier(spec, readable, target);
        for (Path entry : spec.copy()) {
            copy.copyEntry(entry);
        }
        return copy.tooLarge;
    }

    /** Of a large folder the small parts are copied, unless those are too many as well. */
    private void copyEntry(Path entry) throws IOException {
        Optional<Path> found = readable(entry);
        if (found.isEmpty()) {
            return;
        }
        Path real = found.get();
        List<Path> parts = FileTrees.children(real);
        bytesLeft = LARGEST_ENTRY;
        if (!isLarger(real, LARGEST_ENTRY)) {
            copy(entry, real, LARGEST_ENTRY, true);
        } else if (!parts.isEmpty() && parts.size() <= MOST_PARTS && sizeOfSmallParts(parts) <= LARGEST_ENTRY) {
            copy(entry, real, LARGEST_PART, false);
        } else {
            tooLarge.add(entry);
        }
    }

    private Optional<Path> readable(Path path) {
        return OptionalHostFiles.realPath(path).filter(readable::mayShow).filter(Files::isReadable);
    }

    /** {@code fits} if all of {@code real} is known to be within {@code largestPart}. */
    private void copy(Path source, Path real, long largestPart, boolean fits) throws IOException {
        Path relative = spec.path().relativize(source);
        if (Files.isRegularFile(real)) {
            bytesLeft -= real.toFile().length();
            copyFile(source, relative);
        } else if (Files.isDirectory(real)) {
            FileTrees.forceFolder(target, target.resolve(relative));
            entered.push(real);
            for (Path child : FileTrees.children(source)) {
                // A cloned folder, such as an agent's skills, could hold a link to the user's keys.
                Optional<Path> part = readable(child)
                        .filter(found -> !entered.contains(found))
                        .filter(found -> !CredentialFiles.isAmongKeys(found) || CredentialFiles.isAmongKeys(source));
                if (part.isEmpty()) {
                    continue;
                }
                // What a link leads to was not measured with its folder.
                if (Files.isSymbolicLink(child)
                        ? isLarger(part.get(), Math.min(largestPart, bytesLeft))
                        : !fits && isLarger(part.get(), largestPart)) {
                    tooLarge.add(child);
                } else {
                    copy(child, part.get(), largestPart, true);
                }
            }
            entered.pop();
        }
    }

    private static long sizeOfSmallParts(List<Path> parts) {
        return parts.stream()
                .mapToLong(part -> sizeUpTo(part, LARGEST_PART))
                .filter(size -> size <= LARGEST_PART)
                .sum();
    }

    private void copyFile(Path source, Path relative) throws IOException {
        Path copy = FileTrees.clear(target, target.resolve(relative));
        List<String> omitted = spec.omitKeys().get(relative.toString());
        if (omitted == null) {
            Files.copy(source, copy);
            // Dotfile managers such as Nix's keep the originals read-only.
            copy.toFile().setWritable(true);
            return;
        }
        try {
            if (MAPPER.readTree(source.toFile()) instanceof ObjectNode settings) {
                Files.writeString(copy, settings.remove(omitted).toPrettyString() + "\n");
            }
        } catch (JsonProcessingException e) {
            throw new IOException(source + " is not valid JSON, so the keys in it cannot be kept out; correct it", e);
        }
    }

    /** Stops counting at the limit, so that a huge folder costs no more than a small one. */
    private static boolean isLarger(Path path, long limit) {
        return sizeUpTo(path, limit) > limit;
    }

    private static long sizeUpTo(Path path, long limit) {
        long total = FILE_OVERHEAD + (Files.isRegularFile(path) ? path.toFile().length() : 0);
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            for (Iterator<Path> children = FileTrees.children(path).iterator();
                    children.hasNext() && total <= limit; ) {
                total += sizeUpTo(children.next(), limit - total);
            }
        }
        return total;
    }
}
