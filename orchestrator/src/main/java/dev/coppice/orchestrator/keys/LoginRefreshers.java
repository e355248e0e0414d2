package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps one refresher for each login file, by whatever path it is named. */
final class LoginRefreshers {
    private final Path home;
    private final Map<Path, LoginRefresher> refreshers = new ConcurrentHashMap<>();

    LoginRefreshers(Path home) {
        this.home = home;
    }

    LoginRefresher of(LoginFileFormat login) {
        Path named = HomeSettings.resolve(home, login.file());
        return refreshers.computeIfAbsent(
                OptionalHostFiles.realPath(named).orElse(named), path -> new LoginRefresher(path, home));
    }
}
