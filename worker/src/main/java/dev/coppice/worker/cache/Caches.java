package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.machine.BootId;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.CacheLimits;
import dev.coppice.worker.spec.CacheUsage;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that is kept for later attempts on this machine, and the thread that maintains it. */
public final class Caches {
    private static final String OBJECTS = "objects";
    private static final String SETUPS = "setups";
    private static final String BOOT = "boot.json";
    private static final Logger LOG = LoggerFactory.getLogger(Caches.class);
    private static final Duration INTERVAL = Duration.ofMinutes(1);
    /** Before the pool is refilled, so that attempts that have just taken trees get the processor. */
    private static final Duration PAUSE = Duration.ofSeconds(1);
    /** The kernel writes files out after 30 s, or ten minutes on a laptop that saves power. */
    private static final Duration UNTIL_ON_DISK = Duration.ofMinutes(15);

    private final Path root;
    private final Supplier<CacheLimits> limits;
    private final Trash trash;
    private final WorktreePool trees;
    private final OverlayBaseCheckouts shared;
    private final SetupCache setups;
    private final SpareSetupCopies spares;
    private final ObjectStore objects;
    private final CheckoutLimiter checkouts =
            new CheckoutLimiter(Runtime.getRuntime().availableProcessors());
    private final Semaphore wakeUps = new Semaphore(0);

    public Caches(Path root, Supplier<CacheLimits> limits) {
        this(root, root, limits);
    }

    /** Ready worktrees and spares come from {@code readyRoot}. */
    private Caches(Path root, Path readyRoot, Supplier<CacheLimits> limits) {
        this.root = root;
        this.limits = limits;
        trash = new Trash(root.resolve("trash"));
        trees = new WorktreePool(readyRoot.resolve("pool"), trash, limits, this::hasReflinks);
        shared = new OverlayBaseCheckouts(root.resolve("shared"), trash);
        setups = new SetupCache(root.resolve(SETUPS), trash);
        spares = new SpareSetupCopies(readyRoot.resolve(SETUPS), trash);
        objects = new ObjectStore(root.resolve(OBJECTS));
    }

    /**
     * For a process beside the server, which takes what is ready in {@code root} and keeps all else in {@code own}. After a
     * reboot nothing is ready until a server has dropped what may be incomplete.
     */
    public static Caches beside(Path root, Path own) throws IOException {
        return new Caches(own, isOfBoot(root, BootId.current()) ? root : own, () -> CacheLimits.NONE);
    }

    private static boolean isOfBoot(Path root, String boot) throws IOException {
        return Journal.read(root.resolve(BOOT), String.class).orElse("").equals(boot);
    }

    /** For a process beside the server, such as {@code coppice shell}. Empty until an attempt has made the store. */
    public static Optional<ObjectStore> objectsIn(Path root) {
        return Optional.of(root.resolve(OBJECTS)).filter(Files::isDirectory).map(ObjectStore::new);
    }

    public ObjectStore objects() {
        return objects;
    }

    public Trash trash() {
        return trash;
    }

    public WorktreePool trees() {
        return trees;
    }

    public OverlayBaseCheckouts shared() {
        return shared;
    }

    public SetupCache setups() {
        return setups;
    }

    public SpareSetupCopies spares() {
        return spares;
    }

    public CheckoutLimiter checkouts() {
        return checkouts;
    }

    public CacheUsage usage() {
        return new CacheUsage(
                trees.readyTrees(), trees.bytes() + shared.bytes() + setups.bytes() + spares.bytes() + objects.bytes());
    }

    /** Keeps what attempts are using. */
    public void clear() throws IOException {
        trees.clear();
        spares.clear();
        shared.trim(0);
        setups.trim(0);
        // What is in the trash still has its leases.
        trash.sweep();
        objects.trim(0);
    }

    public void wake() {
        wakeUps.release();
    }

    /** Starts the maintenance thread. Call it before any attempt runs. */
    public void start() throws IOException {
        dropUnsyncedAfterReboot(BootId.current());

        DaemonThreads.start("coppice-stores", this::loop);
    }

    /** Nothing here is synced, so what was written shortly before the machine last went down may be incomplete. */
    void dropUnsyncedAfterReboot(String boot) throws IOException {
        if (!isOfBoot(root, boot)) {
            Instant synced =
                    Instant.ofEpochMilli(bootRecord().toFile().lastModified()).minus(UNTIL_ON_DISK);
            trees.clear();
            spares.clear();
            shared.retireSince(synced);
            setups.dropSince(synced);
            FileTrees.createPrivate(root);
            Journal.write(bootRecord(), boot);
        }
    }

    /** Holds the boot id. Its time is that of the last maintenance. */
    private Path bootRecord() {
        return root.resolve(BOOT);
    }

    private boolean hasReflinks() throws IOException {
        Path copy = root.resolve("reflink-probe");
        try {
            return HostCommand.run(
                            List.of("cp", "--reflink=always", bootRecord().toString(), copy.toString()),
                            Map.of("PATH", ProgramFinder.SYSTEM_PATH),
                            Duration.ofMinutes(1))
                    .succeeded();
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private void loop() {
        try {
            while (true) {
                if (!maintain(limits.get()) && wakeUps.tryAcquire(INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                    Thread.sleep(PAUSE.toMillis());
                    wakeUps.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    boolean maintain(CacheLimits limits) {
        try {
            long room = root.toFile().getUsableSpace() < limits.leastFreeBytes() ? 0 : limits.mostBytes();
            setups.trim(room);
            shared.trim(room);
            objects.trim(room);
            Files.setLastModifiedTime(bootRecord(), FileTime.from(Instant.now()));
            shared.measure();
            boolean madeSpare = spares.maintain(limits, room - setups.bytes());
            return trees.maintain() || madeSpare;
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot maintain the caches", e);
            return false;
        }
    }
}
