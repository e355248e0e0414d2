package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Folders;
import dev.coppice.orchestrator.api.ServerInfo;
import java.util.Map;
import java.util.function.Consumer;

/** The server, as the command line knows it. */
@FunctionalInterface
public interface ServerRunner {
    /**
     * Serves until stopped.
     *
     * @return false, at once, if another server holds the data folder
     */
    boolean run(Folders folders, Map<String, String> environment, Consumer<ServerInfo> ready);
}
