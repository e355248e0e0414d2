package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the machine awake while attempts run or wait for their provider, where systemd grants that. */
public final class SleepInhibitor {
    private static final Logger LOG = LoggerFactory.getLogger(SleepInhibitor.class);
    private static final long INTERVAL_MILLIS = 1000;
    // Outside a local session, as over SSH, logind's default policy grants only the second.
    private static final List<String> LOCKS = List.of("sleep:idle", "idle");
    private static final List<String> INHERITED = List.of("PATH", "DBUS_SYSTEM_BUS_ADDRESS");

    private final TaskStore store;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final Deque<String> untried = new ArrayDeque<>(LOCKS);
    private @Nullable Process holder;
    private boolean wasNeeded;

    public SleepInhibitor(TaskStore store, ConfigLoader settings, UserEnvironment user) {
        this.store = store;
        this.settings = settings;
        this.user = user;
    }

    public void start(Vertx vertx) {
        vertx.setTimer(
                INTERVAL_MILLIS,
                timer -> vertx.executeBlocking(this::look, false)
                        .onFailure(error -> LOG.debug("cannot keep the machine awake", error))
                        .onComplete(done -> start(vertx)));
    }

    private synchronized boolean look() throws IOException {
        boolean needed = isBusy() && settings.latest().keepAwake();
        if (needed && (holder == null || !holder.isAlive()) && !untried.isEmpty()) {
            hold(untried.remove());
        } else if (!needed && !wasNeeded) {
            // Not at the first idle look, which may fall between two attempts.
            release();
        }
        wasNeeded = needed;
        return needed;
    }

    private boolean isBusy() {
        return store.read(tables -> tables.attempts().count(StateName.RUNNING) > 0
                || tables.tasks().count(TaskStatus.RUNNING) > 0
                || tables.attempts().in(StateName.WAITING).stream()
                        .anyMatch(attempt -> attempt.state() instanceof AttemptState.Waiting waiting
                                && (waiting.cause() instanceof WaitCause.UsageLimit
                                        || waiting.cause() instanceof WaitCause.Outage)));
    }

    /** The lock lasts as long as {@code cat}, whose input ends with this server however that dies. */
    private void hold(String lock) throws IOException {
        Map<String, String> environment = user.variables();
        Optional<Path> program =
                ProgramFinder.find("systemd-inhibit", environment.getOrDefault("PATH", ProgramFinder.SYSTEM_PATH));
        if (program.isEmpty()) {
            return;
        }
        List<String> command = List.of(
                program.get().toString(),
                "--what=" + lock,
                "--who=Coppice",
                "--why=Coding agents are at work",
                "--mode=block",
                "cat");
        Map<String, String> inherited = new HashMap<>(environment);
        inherited.keySet().retainAll(INHERITED);
        holder = HostCommand.builder(command, inherited)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private void release() throws IOException {
        untried.clear();
        untried.addAll(LOCKS);
        if (holder != null) {
            holder.getOutputStream().close();
            holder = null;
        }
    }
}
