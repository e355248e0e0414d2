package dev.coppice.worker.warm;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.files.Programs;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.Warmth;
import dev.coppice.worker.workspace.Seed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Worktrees that are checked out before an attempt asks for one. A tree changes hands only by a rename, so none is ever
 * given out twice or half made.
 */
public final class TreePool {
    private static final Logger LOG = LoggerFactory.getLogger(TreePool.class);
    private static final int MOST_REPOSITORIES = 4;
    private static final long SPARE_BYTES = 2L << 30;
    private static final Duration UNUSED = Duration.ofDays(1);

    private final Path root;
    private final Trash trash;
    private final Map<String, Bed> beds = new ConcurrentHashMap<>();
    private volatile Supplier<Warmth> limits = () -> Warmth.NONE;
    private @Nullable Boolean reflinks;

    public TreePool(Path root, Trash trash) {
        this.root = root;
        this.trash = trash;
    }

    void limitTo(Supplier<Warmth> current) {
        limits = current;
    }

    void assumeReflinks() {
        reflinks = true;
    }

    public boolean serves(Seed seed) {
        return limits.get().trees() > 0 && !seed.isSmall();
    }

    /** Moves a ready tree into {@code parent}: one at this commit if there is one. */
    public Optional<Tree> take(Seed seed, String commit, Path parent) throws IOException {
        List<Tree> ready = new ArrayList<>(Tree.in(Bed.ready(root.resolve(seed.kind()))));
        ready.sort(Comparator.comparing(tree -> !tree.commit().equals(commit)));
        for (Tree tree : ready) {
            Optional<Tree> taken = tree.moveTo(parent, tree.commit());
            if (taken.isPresent()) {
                return taken;
            }
        }
        return Optional.empty();
    }

    /** Notes that trees like this attempt's are wanted. */
    public synchronized void want(Seed seed, Path kit, Machine machine) throws IOException {
        Seed.Checkout checkout = seed.shared();
        if (checkout == null) {
            return;
        }
        Path folder = Trees.createPrivate(root.resolve(seed.kind()));
        Files.setLastModifiedTime(folder, FileTime.from(Instant.now()));
        Bed known = beds.get(seed.kind());
        if (known == null || !known.commit().equals(checkout.commit())) {
            beds.put(seed.kind(), Bed.of(folder, kit, checkout, machine));
        }
    }

    /** Takes back a worktree that was at {@code commit} when {@code since} was written, if the pool is short of one. */
    public synchronized void offer(String kind, String commit, Path workspace, Path since) throws IOException {
        Bed bed = beds.get(kind);
        if (bed != null
                && Tree.in(Bed.ready(bed.folder())).size()
                                + Tree.in(Bed.used(bed.folder())).size()
                        < limits.get().trees()) {
            Tree tree = Tree.fresh(requireNonNull(since.getParent()), commit);
            Files.move(since, Trees.createPrivate(tree.folder()).resolve("since"));
            Trees.unlock(workspace);
            Files.move(workspace, tree.workspace(), StandardCopyOption.ATOMIC_MOVE);
            tree.moveTo(Bed.used(bed.folder()), commit);
        }
    }

    public int readyTrees() {
        return Trees.children(root).stream()
                .mapToInt(folder -> Tree.in(Bed.ready(folder)).size())
                .sum();
    }

    public long bytes() {
        return Trees.children(root).stream()
                .mapToLong(folder -> Tree.in(Bed.ready(folder)).size() * DiskUse.noted(folder))
                .sum();
    }

    public synchronized void clear() throws IOException {
        beds.clear();
        trash.take(root);
    }

    /** Does one piece of work, and says whether there was any. For one thread only. */
    public boolean tend() throws IOException {
        dropUnwanted();
        for (Bed bed : beds.values()) {
            try {
                if (tend(bed)) {
                    return true;
                }
            } catch (IOException | RuntimeException e) {
                // Attempts do without, and the next one asks again.
                LOG.warn("cannot keep worktrees ready in {}: {}", bed.folder(), e.toString());
                beds.values().remove(bed);
                trash.take(bed.work());
            }
        }
        return false;
    }

    private boolean tend(Bed bed) throws IOException {
        trash.take(bed.work());
        List<Tree> ready = Tree.in(Bed.ready(bed.folder()));
        Optional<Tree> used = Tree.in(Bed.used(bed.folder())).stream().findFirst();
        Optional<Tree> behind = ready.stream()
                .filter(tree -> !tree.commit().equals(bed.commit()))
                .findFirst();
        Tree made;
        if (used.isPresent()) {
            made = bed.wash(used.get().moveTo(bed.work(), used.get().commit()).orElseThrow());
        } else if (ready.size() < limits.get().trees() && hasRoomFor(DiskUse.noted(bed.folder()))) {
            made = bed.grow(hasReflinks(bed));
        } else if (behind.isPresent()) {
            Optional<Tree> taken = behind.get().moveTo(bed.work(), behind.get().commit());
            if (taken.isEmpty()) {
                return true;
            }
            made = bed.advance(taken.get());
        } else {
            return false;
        }
        if (DiskUse.noted(bed.folder()) == 0) {
            DiskUse.note(bed.folder(), made.folder());
        }
        made.moveTo(Bed.ready(bed.folder()), bed.commit());
        return true;
    }

    private boolean hasRoomFor(long bytes) {
        Warmth warmth = limits.get();
        return bytes() + bytes <= warmth.mostBytes()
                && root.toFile().getUsableSpace() - bytes > warmth.leastFreeBytes() + Math.max(bytes, SPARE_BYTES);
    }

    private synchronized void dropUnwanted() throws IOException {
        Warmth warmth = limits.get();
        List<Path> folders = new ArrayList<>(Trees.children(root));
        folders.sort(Comparator.comparingLong(folder -> -folder.toFile().lastModified()));
        boolean lowDisk = root.toFile().getUsableSpace() < warmth.leastFreeBytes();
        for (Path folder : folders) {
            String kind = folder.getFileName().toString();
            if (lowDisk
                    || warmth.trees() == 0
                    || folders.indexOf(folder) >= MOST_REPOSITORIES
                    || Trees.isOlder(folder, UNUSED)) {
                beds.remove(kind);
                trash.take(folder);
                continue;
            }
            Bed bed = beds.get(kind);
            List<Path> spare = new ArrayList<>(Trees.children(Bed.seeds(folder)));
            spare.removeIf(seed -> bed != null && seed.equals(bed.seed()));
            Trees.children(Bed.ready(folder)).stream().skip(warmth.trees()).forEach(spare::add);
            for (Path path : spare) {
                trash.take(path);
            }
        }
    }

    private boolean hasReflinks(Bed bed) throws IOException {
        if (reflinks == null) {
            Path sample = bed.seed().resolve("repository.sh");
            reflinks = HostCommand.run(
                            List.of("cp", "--reflink=always", sample.toString(), sample + ".copy"),
                            Map.of("PATH", Programs.SYSTEM_PATH),
                            Duration.ofMinutes(1))
                    .succeeded();
        }
        return reflinks;
    }
}
