package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Slow chores beside the queue: noticing reviews, and giving back the disk space of old attempts. */
public final class Housekeeping {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);
    private static final long INTERVAL_SECONDS = 5;
    private static final int ROUNDS_BETWEEN_REVIEWS = 6;

    private final ConfigLoader settings;
    private final TaskRefs refs;
    private final MergedBranchWatcher reviews;
    private final DiskReclaimer disk;
    private int rounds;

    public Housekeeping(ConfigLoader settings, TaskRefs refs, MergedBranchWatcher reviews, DiskReclaimer disk) {
        this.disk = disk;
        this.settings = settings;
        this.refs = refs;
        this.reviews = reviews;
    }

    public void start(Vertx vertx) {
        vertx.setTimer(
                TimeUnit.SECONDS.toMillis(INTERVAL_SECONDS),
                timer -> vertx.executeBlocking(this::round, false)
                        .onFailure(error -> LOG.warn("housekeeping failed", error))
                        .onComplete(done -> start(vertx)));
    }

    private boolean round() throws IOException {
        Config config = settings.latest();
        // The queue itself waits on reviews only under a cap.
        if (config.maxUnreviewed() != null || rounds++ % ROUNDS_BETWEEN_REVIEWS == 0) {
            reviews.refresh();
        }
        disk.reclaim(config.keep(), config.maxDisk().bytes());
        refs.sweep();
        return true;
    }
}
