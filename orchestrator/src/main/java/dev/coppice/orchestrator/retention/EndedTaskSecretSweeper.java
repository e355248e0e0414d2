package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.worker.threads.DaemonThreads;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the secrets of ended tasks out of memory. It asks the database, so no kind of ending can be missed. */
public record EndedTaskSecretSweeper(TaskSecretStore secretStore, TaskQueries tasks) {
    private static final Logger LOG = LoggerFactory.getLogger(EndedTaskSecretSweeper.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    @SuppressWarnings("FutureReturnValueIgnored")
    public void start() {
        Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("coppice-secret-expiry"))
                .scheduleWithFixedDelay(this::sweep, INTERVAL.toSeconds(), INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    private void sweep() {
        try {
            secretStore.forgetEnded(Instant.now().minus(INTERVAL), this::endedAmong);
        } catch (RuntimeException e) {
            LOG.error("cannot tell which tasks have ended", e);
        }
    }

    private Set<Long> endedAmong(Set<Long> ids) {
        Set<Long> ended = new HashSet<>(ids);
        ended.removeAll(tasks.unfinishedIds());
        return ended;
    }
}
