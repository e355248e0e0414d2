package dev.coppice.worker.cache;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.machine.SandboxProbe;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Checkouts that nothing writes to, for attempts to lay an overlay on. One stays for as long as an attempt's link leads
 * to it, so the rename that deletes an attempt also frees its checkout.
 */
public final class OverlayBaseCheckouts {
    private static final int MOST_IDLE = 4;
    private static final Duration LONGEST_IDLE = Duration.ofDays(1);
    /** Long enough for the attempts that wait for a new checkout to take it. */
    private static final Duration LONGEST_IDLE_IF_TASK_SPECIFIC = Duration.ofSeconds(30);

    private static final String TASK_SPECIFIC = "own";
    private static final String USERS = "users";
    private static final String RETIRED = "retired";

    private final Path root;
    private final Trash trash;
    private final Map<String, Future<PooledOrSharedWorktree>> making = new HashMap<>();
    private volatile boolean mounted;

    OverlayBaseCheckouts(Path root, Trash trash) {
        this.root = root;
        this.trash = trash;
    }

    public boolean canMountOn(SandboxHostPrograms machine) throws IOException {
        mounted = mounted
                || new SandboxProbe(machine).canOverlayIn(FileTrees.createPrivate(requireNonNull(root.getParent())));
        return mounted;
    }

    /** Those that may be lent, the one used last first. */
    public List<PooledOrSharedWorktree> of(TemplateDescription template) {
        return byLastUse(PooledOrSharedWorktree.readyIn(root.resolve(template.cacheKey()))).stream()
                .filter(tree -> !Files.exists(tree.folder().resolve(RETIRED)))
                .toList();
    }

    /** Whether it has files that only some tasks are given, such as uncommitted work or a result. */
    public static boolean isTaskSpecific(PooledOrSharedWorktree tree) {
        return Files.exists(tree.folder().resolve(TASK_SPECIFIC));
    }

    /** Starts a checkout, unless one with this cache key is under way or {@code known} is out of date. It outlasts the attempt. */
    public synchronized Future<PooledOrSharedWorktree> make(
            List<PooledOrSharedWorktree> known,
            TemplateDescription template,
            Path turnFiles,
            TemplateDescription.Checkout checkout,
            SandboxHostPrograms machine)
            throws IOException {
        if (making.containsKey(template.cacheKey())) {
            return making.get(template.cacheKey());
        }
        for (PooledOrSharedWorktree tree : of(template)) {
            if (!known.contains(tree)) {
                return CompletableFuture.completedFuture(tree);
            }
        }
        PooledOrSharedWorktreeFactory factory =
                PooledOrSharedWorktreeFactory.of(root.resolve(template.cacheKey()), turnFiles, checkout, machine);
        CompletableFuture<PooledOrSharedWorktree> made = new CompletableFuture<>();
        making.put(template.cacheKey(), made);
        DaemonThreads.start("coppice-checkout", () -> {
            try {
                made.complete(checkOut(template.cacheKey(), factory, !checkout.equals(template.shared())));
            } catch (IOException | RuntimeException e) {
                made.completeExceptionally(e);
            }
        });
        return made;
    }

    private PooledOrSharedWorktree checkOut(String key, PooledOrSharedWorktreeFactory factory, boolean taskSpecific)
            throws IOException {
        try {
            PooledOrSharedWorktree tree = factory.createShared();
            FileTrees.createPrivate(tree.folder().resolve(USERS));
            if (taskSpecific) {
                Journal.write(tree.folder().resolve(TASK_SPECIFIC), true);
            }
            return tree.moveTo(PooledOrSharedWorktreeFactory.ready(factory.folder()), tree.commit())
                    .orElseThrow();
        } finally {
            synchronized (this) {
                making.remove(key);
            }
        }
    }

    /** Makes {@code link} lead to the tree's files. False if the tree has just been dropped. */
    public synchronized boolean lend(PooledOrSharedWorktree tree, Path link) throws IOException {
        if (!Files.isDirectory(tree.workspace())) {
            return false;
        }
        Path user = tree.folder().resolve(USERS).resolve(UUID.randomUUID().toString());
        linkRelatively(user, link);
        linkRelatively(link, tree.workspace());
        return true;
    }

    /** So that the data folder can be moved. */
    private static void linkRelatively(Path link, Path target) throws IOException {
        Files.createSymbolicLink(link, requireNonNull(link.getParent()).relativize(target));
    }

    long bytes() {
        return all().stream()
                .mapToLong(tree -> DiskUse.recordedSize(tree.folder()))
                .sum();
    }

    /** Walks the trees that are new, which no attempt should wait for. */
    void measure() throws IOException {
        for (PooledOrSharedWorktree tree : all()) {
            if (DiskUse.recordedSize(tree.folder()) == 0) {
                DiskUse.recordSize(tree.folder(), tree.folder());
            }
        }
    }

    /** Lends no more of those whose files were written after {@code time}. */
    synchronized void retireSince(Instant time) throws IOException {
        for (PooledOrSharedWorktree tree : all()) {
            if (tree.workspace().toFile().lastModified() > time.toEpochMilli()) {
                Journal.write(tree.folder().resolve(RETIRED), true);
            }
        }
    }

    /** Drops those that no attempt uses, but for the latest that fit. */
    synchronized void trim(long mostBytes) throws IOException {
        long total = 0;
        int idle = 0;
        for (PooledOrSharedWorktree tree : byLastUse(all())) {
            total += Math.max(1, DiskUse.recordedSize(tree.folder()));
            if (!isUsed(tree)
                    && (total > mostBytes
                            || ++idle > MOST_IDLE
                            || Files.exists(tree.folder().resolve(RETIRED))
                            || FileTrees.isOlder(
                                    tree.folder().resolve(USERS),
                                    isTaskSpecific(tree) ? LONGEST_IDLE_IF_TASK_SPECIFIC : LONGEST_IDLE))) {
                trash.add(tree.folder());
            }
        }
        for (Path folder : FileTrees.children(root)) {
            if (!making.containsKey(folder.getFileName().toString())) {
                trash.add(PooledOrSharedWorktreeFactory.work(folder));
                trash.add(
                        PooledOrSharedWorktree.readyIn(folder).isEmpty()
                                ? folder
                                : PooledOrSharedWorktreeFactory.templates(folder));
            }
        }
    }

    private static boolean isUsed(PooledOrSharedWorktree tree) throws IOException {
        for (Path user : FileTrees.children(tree.folder().resolve(USERS))) {
            if (OptionalHostFiles.realPath(user).equals(OptionalHostFiles.realPath(tree.workspace()))) {
                return true;
            }
            Files.delete(user);
        }
        return false;
    }

    private List<PooledOrSharedWorktree> all() {
        return FileTrees.children(root).stream()
                .flatMap(folder -> PooledOrSharedWorktree.readyIn(folder).stream())
                .toList();
    }

    private static List<PooledOrSharedWorktree> byLastUse(List<PooledOrSharedWorktree> trees) {
        return FileTrees.latestFirst(trees, tree -> tree.folder().resolve(USERS));
    }
}
