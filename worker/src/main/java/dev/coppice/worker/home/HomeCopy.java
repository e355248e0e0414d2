package dev.coppice.worker.home;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.mounts.Exposure;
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
public final class HomeCopy {
    private static final long LARGEST_ENTRY = 16L << 20;
    private static final long LARGEST_PART = 1L << 20;
    private static final int FILE_OVERHEAD = 4096;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final HomeSpec spec;
    private final Exposure exposure;
    private final Path target;
    private final List<Path> tooLarge = new ArrayList<>();
    private final Deque<Path> entered = new ArrayDeque<>();

    private HomeCopy(HomeSpec spec, Exposure exposure, Path target) {
        this.spec = spec;
        this.exposure = exposure;
        this.target = target;
    }

    /** Returns the paths to mount read-only instead. */
    public static List<Path> fill(HomeSpec spec, Exposure exposure, Path target) throws IOException {
        HomeCopy copy = new HomeCopy(spec, exposure, target);
        for (Path entry : spec.copy()) {
            if (Files.isDirectory(entry) && isLarger(entry, LARGEST_ENTRY)) {
                copy.copy(entry, LARGEST_PART, true);
            } else {
                copy.copy(entry, LARGEST_ENTRY, false);
            }
        }
        return copy.tooLarge;
    }

    private void copy(Path source, long largest, boolean split) throws IOException {
        Optional<Path> real =
                Exposure.realPath(source).filter(exposure::mayShow).filter(Files::isReadable);
        if (real.isEmpty() || entered.contains(real.get())) {
            return;
        }
        Path relative = spec.path().relativize(source);
        if (!split && isLarger(real.get(), largest)) {
            tooLarge.add(source);
        } else if (Files.isDirectory(source)) {
            Trees.forceFolder(target, target.resolve(relative));
            entered.push(real.get());
            for (Path child : Trees.children(source)) {
                copy(child, largest, false);
            }
            entered.pop();
        } else if (Files.isRegularFile(source)) {
            copyFile(source, relative);
        }
    }

    private void copyFile(Path source, Path relative) throws IOException {
        Path copy = Trees.clear(target, target.resolve(relative));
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
        return weigh(path, limit) > limit;
    }

    private static long weigh(Path path, long limit) {
        long total = FILE_OVERHEAD + (Files.isRegularFile(path) ? path.toFile().length() : 0);
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            for (Iterator<Path> children = Trees.children(path).iterator(); children.hasNext() && total <= limit; ) {
                total += weigh(children.next(), limit - total);
            }
        }
        return total;
    }
}
