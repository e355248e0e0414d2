package dev.coppice.worker.warm;

import dev.coppice.worker.files.Daemons;
import dev.coppice.worker.spec.Stock;
import dev.coppice.worker.spec.Warmth;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a worker keeps for later attempts, and the thread that looks after it. */
public final class Stores {
    private static final Logger LOG = LoggerFactory.getLogger(Stores.class);
    private static final Duration ROUND = Duration.ofMinutes(1);
    /** So that the attempts that have just taken trees have the machine while they start. */
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Path root;
    private final Trash trash;
    private final TreePool trees;
    private final SetupStore setups;
    private final CheckoutTurns checkouts =
            new CheckoutTurns(Runtime.getRuntime().availableProcessors());
    private final Semaphore wakeUps = new Semaphore(0);

    public Stores(Path root) {
        this.root = root;
        trash = new Trash(root.resolve("trash"));
        trees = new TreePool(root.resolve("pool"), trash);
        setups = new SetupStore(root.resolve("setups"), trash);
    }

    public Trash trash() {
        return trash;
    }

    public TreePool trees() {
        return trees;
    }

    public SetupStore setups() {
        return setups;
    }

    public CheckoutTurns checkouts() {
        return checkouts;
    }

    public Stock stock() {
        return new Stock(trees.readyTrees(), trees.bytes() + setups.bytes());
    }

    public void clear() throws IOException {
        trees.clear();
        setups.trim(0);
    }

    public void wake() {
        wakeUps.release();
    }

    public void keepWarm(Supplier<Warmth> limits) {
        trees.limitTo(limits);
        Daemons.start("coppice-stores", () -> loop(limits));
    }

    private void loop(Supplier<Warmth> limits) {
        try {
            while (true) {
                if (!tend(limits.get()) && wakeUps.tryAcquire(ROUND.toMillis(), TimeUnit.MILLISECONDS)) {
                    Thread.sleep(PAUSE.toMillis());
                    wakeUps.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean tend(Warmth warmth) {
        try {

            setups.trim(root.toFile().getUsableSpace() < warmth.leastFreeBytes() ? 0 : warmth.mostBytes());
            return trees.tend();
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot look after the ready worktrees", e);
            return false;
        }
    }
}
