package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.config.HomeSettings;
import dev.coppice.orchestrator.config.Login;
import dev.coppice.worker.files.HostFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps one refresher for each login file, by whatever path it is named. */
final class Logins {
    private final Path home;
    private final Map<Path, Refresher> refreshers = new ConcurrentHashMap<>();

    Logins(Path home) {
        this.home = home;
    }

    Refresher of(Login login) {
        Path named = HomeSettings.resolve(home, login.file());
        return refreshers.computeIfAbsent(HostFiles.realPath(named).orElse(named), path -> new Refresher(path, home));
    }
}
