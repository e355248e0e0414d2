package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.TaskStatus;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a command the server's version, address and token, and which secrets it lacks. Blocks. */
final class ServerInfoReporter {
    private static final Logger LOG = LoggerFactory.getLogger(ServerInfoReporter.class);

    private final RunningAttempts attempts;
    private final TaskQueries tasks;
    private final UserEnvironment user;
    private final BooleanSupplier queuesByItself;
    private final Supplier<String> origin;
    private final String token;

    /** {@code queuesByItself} says whether there is a schedule or a forge. */
    ServerInfoReporter(
            RunningAttempts attempts,
            TaskQueries tasks,
            UserEnvironment user,
            BooleanSupplier queuesByItself,
            Supplier<String> origin,
            String token) {
        this.attempts = attempts;
        this.tasks = tasks;
        this.user = user;
        this.queuesByItself = queuesByItself;
        this.origin = origin;
        this.token = token;
    }

    /** Every command asks this first, `stop` among them, so it answers even if the database does not. */
    ServerInfo info() {
        int running = attempts.here().size();
        List<String> missing = List.of();
        try {
            running = attempts.all().size();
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
                user.wantedVariables(),
                missing);
    }

    private List<String> missingVariables() {
        Map<String, String> known = user.variables();
        // Any key that is not known yet may be the one that an adopted agent waits for, or that a schedule or forge
        // will need.
        boolean adopted = !attempts.here().isEmpty() || tasks.counts().getOrDefault(TaskStatus.WAITING, 0) > 0;
        Stream<String> unknown = user.secretVariables()
                .filter(name -> known.getOrDefault(name, "").isBlank());
        return adopted || queuesByItself.getAsBoolean()
                ? Stream.concat(unknown, user.awaitedVariables().stream())
                        .distinct()
                        .toList()
                : List.of();
    }
}
