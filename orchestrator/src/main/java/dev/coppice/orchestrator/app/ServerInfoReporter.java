package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.task.TaskStatus;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a command the server's version, address and token, and which secrets it lacks. Blocks. */
record ServerInfoReporter(FeatureWiring services, Supplier<String> origin, String token) {
    private static final Logger LOG = LoggerFactory.getLogger(ServerInfoReporter.class);

    /** Every command asks this first, `stop` among them, so it answers even if the database does not. */
    ServerInfo info() {
        TaskWiring core = services.core();
        int running = core.dispatcher().running().size();
        List<String> missing = List.of();
        try {
            running = core.runningAttempts().size();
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

    private List<String> missingVariables() {
        TaskWiring core = services.core();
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
}
