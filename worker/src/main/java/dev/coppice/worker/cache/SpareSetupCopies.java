package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.CacheLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies of the setup cache's entries, made before an attempt asks for one. They lie inside their entry, and so go with it.
 * A spare becomes ready and is handed out only by a rename, so any process may take one, and none is half made.
 */
public final class SpareSetupCopies {
    private static final Logger LOG = LoggerFactory.getLogger(SpareSetupCopies.class);
    private static final String WANTED = "wanted";
    private static final int MOST_ENTRIES = 4;
    private static final Duration UNUSED = Duration.ofDays(1);
    private static final Duration COPY_LIMIT = Duration.ofMinutes(30);

    /** A smaller entry is copied in about the time that a sandbox takes to start. */
    private static final long LEAST_BYTES = 256 << 10;

    /** {@code after-setup} is as the {@code mark} of {@code setup.sh} leaves it, so that this step can be left out. */
    private static final String COPY = """
            echo 19 2>/dev/null >/proc/self/autogroup
            copy() { nice -n 19 ionice -t -c 3 cp -a --reflink=auto -- "$@"; }
            copy "$1/files" "$1/git" "$2" && copy "$1/git" "$2/git/after-setup"
            """;

    private final Path root;
    private final Trash trash;

    SpareSetupCopies(Path root, Trash trash) {
        this.root = root;
        this.trash = trash;
    }

    /** Where the entry with this key is or would be. It and each of its spares hold {@code files} and {@code git}. */
    public Path entry(String key) {
        return root.resolve(key);
    }

    /** Renames a ready spare to {@code target}. False if there is none. */
    public boolean take(String key, Path target) throws IOException {
        for (Path spare : FileTrees.children(ready(entry(key)))) {
            try {
                Files.move(spare, target, StandardCopyOption.ATOMIC_MOVE);
                return true;
            } catch (NoSuchFileException ignored) {
                // Another was first.
            }
        }
        return false;
    }

    /** Asks for spares of this entry for the next day, if it exists and is large enough to gain by them. */
    public void request(String key) {
        if (DiskUse.recordedSize(entry(key)) >= LEAST_BYTES) {
            touch(entry(key), WANTED);
        }
    }

    /** Remembers a fact about an entry, for as long as that is kept. */
    public void note(String key, String fact) {
        touch(entry(key), fact);
    }

    public boolean isNoted(String key, String fact) {
        return Files.exists(folderIn(entry(key)).resolve(fact));
    }

    /** It makes no folder above its own, since the entry may just have been dropped. */
    private static void touch(Path entry, String name) {
        try {
            // The entry's own time is its age.
            FileTime made = Files.getLastModifiedTime(entry);
            if (folderIn(entry).toFile().mkdir()) {
                Files.setLastModifiedTime(entry, made);
            }
            Files.setLastModifiedTime(
                    Files.write(folderIn(entry).resolve(name), new byte[0]), FileTime.from(Instant.now()));
        } catch (IOException e) {
            LOG.debug("cannot write to {}", entry, e);
        }
    }

    long bytes() {
        return FileTrees.children(root).stream()
                .mapToLong(entry -> FileTrees.children(ready(entry)).size() * DiskUse.recordedSize(entry))
                .sum();
    }

    void clear() throws IOException {
        for (Path entry : FileTrees.children(root)) {
            for (Path part : FileTrees.children(folderIn(entry))) {
                trash.add(part);
            }
        }
    }

    /**
     * Shares {@code room} among the entries, the one asked for last first. Drops the spares beyond that, makes one that is
     * missing, and says whether it did. For one thread only.
     */
    boolean maintain(CacheLimits limits, long room) throws IOException {
        List<Path> entries = FileTrees.latestFirst(FileTrees.children(root), SpareSetupCopies::wanted);
        Path lacking = null;
        long left = Math.max(0, room);
        for (Path entry : entries) {
            trash.add(draft(entry));
            long size = Math.max(1, DiskUse.recordedSize(entry));
            boolean isWanted = entries.indexOf(entry) < MOST_ENTRIES && !FileTrees.isOlder(wanted(entry), UNUSED);
            long count = isWanted ? Math.min(limits.trees(), left / size) : 0;
            left -= count * size;
            List<Path> spares = FileTrees.children(ready(entry));
            for (Path spare : spares.stream().skip(count).toList()) {
                trash.add(spare);
            }
            if (lacking == null && spares.size() < count && limits.leavesDiskFree(root, size)) {
                lacking = entry;
            }
        }
        return lacking != null && copy(lacking);
    }

    private boolean copy(Path entry) throws IOException {
        // A name of its own, since a dead server's cp may still be writing to the last one.
        String name = UUID.randomUUID().toString();
        try {
            Path spare =
                    Files.createDirectory(Files.createDirectory(draft(entry)).resolve(name));
            HostCommand.Result<String> result = HostCommand.run(
                    List.of("setsid", "-w", "sh", "-c", COPY, "spare", entry.toString(), spare.toString()),
                    Map.of("PATH", ProgramFinder.SYSTEM_PATH),
                    COPY_LIMIT);
            if (!result.succeeded()) {
                throw new IOException(result.errors());
            }
            if (!Files.isDirectory(ready(entry))) {
                Files.createDirectory(ready(entry));
            }
            Files.move(spare, ready(entry).resolve(name), StandardCopyOption.ATOMIC_MOVE);
            return true;
        } catch (IOException e) {
            // Attempts copy for themselves, and the next one asks again.
            if (Files.deleteIfExists(wanted(entry))) {
                LOG.warn("cannot keep copies of {} ready: {}", entry, e.toString());
            }
            trash.add(draft(entry));
            return false;
        }
    }

    private static Path folderIn(Path entry) {
        return entry.resolve("spares");
    }

    private static Path wanted(Path entry) {
        return folderIn(entry).resolve(WANTED);
    }

    private static Path ready(Path entry) {
        return folderIn(entry).resolve("ready");
    }

    private static Path draft(Path entry) {
        return folderIn(entry).resolve("draft");
    }
}
