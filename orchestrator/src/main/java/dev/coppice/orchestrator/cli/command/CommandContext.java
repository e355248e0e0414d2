package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.client.ServerConnection;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.runner.InProcessRunners;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.util.HashMap;
import java.util.Map;

/**
 * What a command works with.
 *
 * @param environment the user's variables, as they were before the launcher set a locale
 */
public record CommandContext(
        Terminal terminal,
        Map<String, String> environment,
        CoppiceFolders folders,
        ApiClient client,
        InProcessRunners runners) {
    private static final String SAVED_LOCALE = "COPPICE_SAVED_LC_ALL";

    static CommandContext of(Terminal terminal, Map<String, String> variables, InProcessRunners runners) {
        Map<String, String> environment = new HashMap<>(variables);
        String locale = environment.remove(SAVED_LOCALE);
        if (locale != null) {
            environment.compute("LC_ALL", (name, ours) -> locale.isEmpty() ? null : locale);
        }
        CoppiceFolders folders = CoppiceFolders.of(environment);
        if (!environment.getOrDefault("COPPICE_HOME", "").isEmpty()) {
            // The server works in another directory.
            environment.put("COPPICE_HOME", folders.data().toString());
        }
        ApiClient client = new ApiClient(new ServerConnection(folders, environment, terminal));
        return new CommandContext(terminal, environment, folders, client, runners);
    }
}
