package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.TaskStatus;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the requests to describe the server and to stop it. Every call blocks. */
final class ServerInfoAndShutdown {
    private static final Logger LOG = LoggerFactory.getLogger(ServerInfoAndShutdown.class);
    private static final Duration LONGEST_CANCEL = Duration.ofMinutes(2);

    private final FeatureWiring services;
    private final TaskWiring core;
    private final Supplier<String> origin;
    private final String token;
    private final CountDownLatch stopped = new CountDownLatch(1);

    ServerInfoAndShutdown(FeatureWiring services, Supplier<String> origin, String token) {
        this.services = services;
        this.core = services.core();
        this.origin = origin;
        this.token = token;
    }

    /** Every command asks this first, `stop` among them, so it answers even if the database does not. */
    ServerInfo info() {
        int running = core.dispatcher().running().size();
        List<String> missing = List.of();
        try {
            running = running().size();
            missing = missingVariables();
        } catch (Refusal fault) {
            LOG.warn(fault.getMessage());
        }
        return new ServerInfo(
                Version.current(),
                ProcessHandle.current().pid(),
                origin.get(),
                token,
                running,
                core.keyring().wantedVariables(),
                missing);
    }

    /** Here and on workers. */
    private Set<AttemptId> running() {
        Set<AttemptId> ids = new HashSet<>(core.dispatcher().running());
        core.tasks().attemptsIn(StateName.RUNNING).forEach(attempt -> ids.add(attempt.id()));
        return ids;
    }

    private List<String> missingVariables() {
        Map<String, String> known = core.keyring().environment();
        // Any key that is not known yet may be the one that an adopted agent waits for, or that a schedule or forge
        // will need.
        boolean adopted =
                !core.dispatcher().running().isEmpty() || core.tasks().counts().getOrDefault(TaskStatus.WAITING, 0) > 0;
        Stream<String> unknown = core.keyring()
                .secretVariables()
                .filter(name -> known.getOrDefault(name, "").isBlank());
        return adopted
                        || services.schedules().any()
                        || !services.settings().current().forges().isEmpty()
                ? Stream.concat(unknown, core.keyring().awaitedVariables().stream())
                        .distinct()
                        .toList()
                : List.of();
    }

    /** Blocks until what is cancelled has ended, so that its work is on its branch. */
    void stop(boolean cancelRunning) {
        core.dispatcher().stopStarting();
        core.fleet().stopStarting();
        services.landing().forges().stop();
        services.landing().landings().stop();
        try {
            if (cancelRunning) {
                cancelRunning();
            }
        } catch (Refusal fault) {
            throw fault.at("the server stops, but cannot cancel its attempts: ");
        } finally {
            // It starts nothing any more, so it must make way for the next.
            stopped.countDown();
        }
    }

    private void cancelRunning() {
        running().forEach(id -> core.controls().cancel(id.toString()));
        long deadline = System.nanoTime()
                + services.settings().current().grace().plus(LONGEST_CANCEL).toNanos();
        while (!running().isEmpty() && System.nanoTime() < deadline) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    /** Says whether {@link #stop} was through within that time. */
    boolean awaitStop(Duration limit) throws InterruptedException {
        return stopped.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
