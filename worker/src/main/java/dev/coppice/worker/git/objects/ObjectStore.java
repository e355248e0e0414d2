package dev.coppice.worker.git.objects;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.TemporaryNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Copies of repositories' objects in {@link PackLayer}s, from which each sandbox gets only those that it may read.
 * Layers come and go by a rename and are lent as hard links, so several processes can use one store without a lock.
 */
public final class ObjectStore {
    private static final TemporaryNames DRAFTS = new TemporaryNames("draft-");
    private static final Duration LONGEST_IDLE = Duration.ofDays(1);
    private static final int MOST_IDLE = 64;

    private final Path root;
    private final Map<String, Object> locks = new ConcurrentHashMap<>();
    private volatile long largeFileBytes;

    public ObjectStore(Path root) {
        this.root = root;
    }

    public RepositoryLayers of(SourceRepository source) throws IOException {
        return new RepositoryLayers(this, source);
    }

    Path root() {
        return root;
    }

    /** So that attempts that start together pack a repository once. */
    Object lock(String repository) {
        return locks.computeIfAbsent(repository, key -> new Object());
    }

    Path newDraft() throws IOException {
        return FileTrees.createPrivate(root).resolve(DRAFTS.next());
    }

    /** Deletes an object folder that layers were lent to, and the layers that were there for it alone. */
    public void release(Path objects) throws IOException {
        List<Path> layers = lentTo(objects);
        FileTrees.delete(objects);
        for (Path layer : layers) {
            if (!PackLayer.isShared(layer) && !PackLayer.isLeased(layer)) {
                drop(layer);
            }
        }
    }

    /** Links the packs and leases of some layers from one borrower's object folder to another's. */
    public static void relend(Path from, List<String> layers, Path to) throws IOException {
        for (String layer : layers) {
            Path lease = Path.of(PackLayer.LEASES, layer);
            List<Path> files = new ArrayList<>(List.of(lease));
            PackLayer.contentsOf(from.resolve(lease)).files().forEach(file -> files.add(Path.of("pack", file)));
            for (Path file : files) {
                if (!Files.exists(to.resolve(file))) {
                    Files.createDirectories(to.resolve(file.getName(0)));
                    Files.createLink(to.resolve(file), from.resolve(file));
                }
            }
        }
    }

    /** Of the shared layers, and of all Git LFS objects as of the last {@link #trim}. */
    public long bytes() {
        return largeFileBytes
                + FileTrees.children(root).stream()
                        .filter(PackLayer::isShared)
                        .mapToLong(PackLayer::packBytes)
                        .sum();
    }

    /** Of the layers lent to this object folder that {@link #bytes} leaves out. */
    public long ownBytes(Path objects) {
        return lentTo(objects).stream()
                .filter(layer -> !PackLayer.isShared(layer))
                .mapToLong(PackLayer::packBytes)
                .sum();
    }

    private List<Path> lentTo(Path objects) {
        return FileTrees.children(objects.resolve(PackLayer.LEASES)).stream()
                .map(lease -> root.resolve(lease.getFileName()))
                .toList();
    }

    /** Drops the layers that nothing has a lease on, but for the latest shared ones that fit. */
    public void trim(long mostBytes) throws IOException {
        long oldest = System.currentTimeMillis() - LONGEST_IDLE.toMillis();
        long total = largeFileBytes;
        int idle = 0;
        for (Path folder : FileTrees.latestFirst(FileTrees.children(root), PackLayer::sharedMark)) {
            String name = folder.getFileName().toString();
            if (name.startsWith(DRAFTS.prefix())) {
                if (DRAFTS.isAbandoned(name)) {
                    FileTrees.delete(folder);
                }
                continue;
            }
            total += Math.max(1, PackLayer.packBytes(folder));
            if (!PackLayer.isLeased(folder)
                    && (total > mostBytes || ++idle > MOST_IDLE || PackLayer.lastShared(folder) < oldest)) {
                drop(folder);
            }
        }
        largeFileBytes = measureLargeFiles();
    }

    void drop(Path layer) throws IOException {
        try {
            FileTrees.delete(Files.move(layer, newDraft(), StandardCopyOption.ATOMIC_MOVE));
        } catch (NoSuchFileException ignored) {
            // Another was first.
        }
    }

    /** A file that also has a link outside the store, as in the user's repository, takes no room of its own. */
    private long measureLargeFiles() throws IOException {
        Map<Object, List<Path>> links = new HashMap<>();
        for (Path layer : FileTrees.children(root)) {
            FileTrees.eachFile(
                    PackLayer.largeFilesIn(layer),
                    (Path file, BasicFileAttributes attributes) -> links.computeIfAbsent(
                                    attributes.fileKey(), key -> new ArrayList<>())
                            .add(file));
        }
        long bytes = 0;
        for (List<Path> same : links.values()) {
            try {
                bytes += (int) Files.getAttribute(same.get(0), "unix:nlink") <= same.size()
                        ? Files.size(same.get(0))
                        : 0;
            } catch (NoSuchFileException ignored) {
                // Its layer has just been dropped.
            }
        }
        return bytes;
    }
}
