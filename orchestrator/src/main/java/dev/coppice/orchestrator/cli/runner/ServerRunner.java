package dev.coppice.orchestrator.cli.runner;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import java.util.Map;
import java.util.function.Consumer;

/** Runs the server in the command's own process. */
@FunctionalInterface
public interface ServerRunner {
    /**
     * Serves until stopped.
     *
     * @return false, at once, if another server holds the data folder
     */
    boolean run(
            CoppiceFolders folders,
            Map<String, String> environment,
            SupervisorPipe supervisor,
            Consumer<ServerInfo> ready);
}
