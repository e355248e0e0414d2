package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.spec.CacheLimits;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Worktrees that are checked out before an attempt asks for one. A tree is handed out only by a rename, so none is ever
 * given out twice or half made.
 */
public final class WorktreePool {
    private static final Logger LOG = LoggerFactory.getLogger(WorktreePool.class);
    private static final int MOST_REPOSITORIES = 4;
    private static final Duration UNUSED = Duration.ofDays(1);

    private final Path root;
    private final Trash trash;
    private final Map<String, PooledOrSharedWorktreeFactory> factories = new ConcurrentHashMap<>();
    private final Supplier<CacheLimits> limits;
    private final IoSupplier<Boolean> reflinks;

    /** {@code reflinks} tells whether the file system can copy a file without copying its blocks. */
    WorktreePool(Path root, Trash trash, Supplier<CacheLimits> limits, IoSupplier<Boolean> reflinks) {
        this.reflinks = reflinks;
        this.limits = limits;
        this.root = root;
        this.trash = trash;
    }

    /** Moves a ready tree into {@code parent}: one at this commit if there is one. */
    public Optional<PooledOrSharedWorktree> take(TemplateDescription template, String commit, Path parent)
            throws IOException {
        List<PooledOrSharedWorktree> ready =
                new ArrayList<>(PooledOrSharedWorktree.readyIn(root.resolve(template.cacheKey())));
        ready.sort(Comparator.comparing(tree -> !tree.commit().equals(commit)));
        for (PooledOrSharedWorktree tree : ready) {
            Optional<PooledOrSharedWorktree> taken = tree.moveTo(parent, tree.commit());
            if (taken.isPresent()) {
                return taken;
            }
        }
        return Optional.empty();
    }

    /** Asks for trees like this attempt's. */
    public synchronized void request(TemplateDescription template, Path turnFiles, SandboxHostPrograms machine)
            throws IOException {
        TemplateDescription.Checkout checkout = template.shared();
        if (checkout == null || limits.get().trees() == 0) {
            return;
        }
        Path folder = FileTrees.createPrivate(root.resolve(template.cacheKey()));
        Files.setLastModifiedTime(folder, FileTime.from(Instant.now()));
        PooledOrSharedWorktreeFactory known = factories.get(template.cacheKey());
        if (known == null || !known.commit().equals(checkout.commit())) {
            factories.put(template.cacheKey(), PooledOrSharedWorktreeFactory.of(folder, turnFiles, checkout, machine));
        }
    }

    public int readyTrees() {
        return FileTrees.children(root).stream()
                .mapToInt(folder -> PooledOrSharedWorktree.readyIn(folder).size())
                .sum();
    }

    public long bytes() {
        return FileTrees.children(root).stream()
                .mapToLong(folder -> PooledOrSharedWorktree.readyIn(folder).size() * DiskUse.recordedSize(folder))
                .sum();
    }

    public synchronized void clear() throws IOException {
        factories.clear();
        trash.add(root);
    }

    /** Does one piece of work, and says whether there was any. For one thread only. */
    public boolean maintain() throws IOException {
        dropUnwanted();
        for (PooledOrSharedWorktreeFactory factory : factories.values()) {
            try {
                if (maintain(factory)) {
                    return true;
                }
            } catch (IOException | RuntimeException e) {
                // Attempts do without, and the next one asks again.
                LOG.warn("cannot keep worktrees ready in {}: {}", factory.folder(), e.toString());
                factories.values().remove(factory);
                trash.add(factory.work());
            }
        }
        return false;
    }

    private boolean maintain(PooledOrSharedWorktreeFactory factory) throws IOException {
        trash.add(factory.work());
        List<PooledOrSharedWorktree> ready = PooledOrSharedWorktree.readyIn(factory.folder());

        Optional<PooledOrSharedWorktree> behind = ready.stream()
                .filter(tree -> !tree.commit().equals(factory.commit()))
                .findFirst();
        PooledOrSharedWorktree made;
        if (ready.size() < limits.get().trees() && hasRoomFor(DiskUse.recordedSize(factory.folder()))) {
            made = factory.create(reflinks.get());
        } else if (behind.isPresent()) {
            Optional<PooledOrSharedWorktree> taken =
                    behind.get().moveTo(factory.work(), behind.get().commit());
            if (taken.isEmpty()) {
                return true;
            }
            made = factory.update(taken.get());
        } else {
            return false;
        }
        if (DiskUse.recordedSize(factory.folder()) == 0) {
            DiskUse.recordSize(factory.folder(), made.folder());
        }
        made.moveTo(PooledOrSharedWorktreeFactory.ready(factory.folder()), factory.commit());
        return true;
    }

    private boolean hasRoomFor(long bytes) {
        CacheLimits limits = this.limits.get();
        return bytes() + bytes <= limits.mostBytes() && limits.leavesDiskFree(root, bytes);
    }

    private synchronized void dropUnwanted() throws IOException {
        CacheLimits limits = this.limits.get();
        List<Path> folders = FileTrees.latestFirst(FileTrees.children(root), Function.identity());
        boolean lowDisk = root.toFile().getUsableSpace() < limits.leastFreeBytes();
        for (Path folder : folders) {
            String key = folder.getFileName().toString();
            if (lowDisk
                    || limits.trees() == 0
                    || folders.indexOf(folder) >= MOST_REPOSITORIES
                    || FileTrees.isOlder(folder, UNUSED)) {
                factories.remove(key);
                trash.add(folder);
                continue;
            }
            PooledOrSharedWorktreeFactory factory = factories.get(key);
            List<Path> spare = new ArrayList<>(FileTrees.children(PooledOrSharedWorktreeFactory.templates(folder)));
            spare.removeIf(copy -> factory != null && copy.equals(factory.template()));
            FileTrees.children(PooledOrSharedWorktreeFactory.ready(folder)).stream()
                    .skip(limits.trees())
                    .forEach(spare::add);
            for (Path path : spare) {
                trash.add(path);
            }
        }
    }
}
