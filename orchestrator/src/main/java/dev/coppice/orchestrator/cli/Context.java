package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Folders;
import java.util.HashMap;
import java.util.Map;

/**
 * What a command works with.
 *
 * @param environment the user's variables, as they were before the launcher set a locale
 */
record Context(Terminal terminal, Map<String, String> environment, Folders folders, Client client, Runners runners) {
    private static final String SAVED_LOCALE = "COPPICE_SAVED_LC_ALL";

    static Context of(Terminal terminal, Map<String, String> variables, Runners runners) {
        Map<String, String> environment = new HashMap<>(variables);
        String locale = environment.remove(SAVED_LOCALE);
        if (locale != null) {
            environment.compute("LC_ALL", (name, ours) -> locale.isEmpty() ? null : locale);
        }
        Folders folders = Folders.of(environment);
        if (!environment.getOrDefault("COPPICE_HOME", "").isEmpty()) {
            // The server works in another directory.
            environment.put("COPPICE_HOME", folders.data().toString());
        }
        Client client = new Client(new Connection(folders, environment, terminal));
        return new Context(terminal, environment, folders, client, runners);
    }
}
