package dev.coppice.orchestrator.install;

import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Where a user's settings and data live. The command line and the server find each other through it. */
public record CoppiceFolders(Path home, Path config, Path data) {

    private static final long ROOM_TO_START = 2L << 20;

    public static CoppiceFolders of(Map<String, String> environment) {
        Path home = absolute(environment, "HOME").orElseGet(() -> Path.of(System.getProperty("user.home")));
        String single = environment.getOrDefault("COPPICE_HOME", "");
        if (!single.isEmpty()) {
            Path folder = Path.of(single).toAbsolutePath().normalize();
            return new CoppiceFolders(home, folder, folder);
        }
        return new CoppiceFolders(
                home,
                absolute(environment, "XDG_CONFIG_HOME")
                        .orElse(home.resolve(".config"))
                        .resolve("coppice"),
                absolute(environment, "XDG_DATA_HOME")
                        .orElse(home.resolve(".local/share"))
                        .resolve("coppice"));
    }

    private static Optional<Path> absolute(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .map(Path::normalize);
    }

    public Path configFile() {
        return config.resolve("config.yaml");
    }

    /** Only the user can enter this folder, which is what guards the socket in it. */
    public Path run() {
        return data.resolve("run");
    }

    /** The database and the web UI's token. */
    public Path store() {
        return data.resolve("store");
    }

    /** Each attempt's logs, worktree and home. */
    public Path attempts() {
        return data.resolve("attempts");
    }

    public Path socket() {
        return run().resolve("api.sock");
    }

    /** With less, SQLite could not unpack its library, and no log could say so. */
    public void requireRoomToStart() {
        if (run().toFile().getTotalSpace() > 0 && run().toFile().getUsableSpace() < ROOM_TO_START) {
            throw Refusal.unavailable(
                    "the disk that holds " + data + " is full; free a few megabytes, then run `coppice clean`");
        }
    }

    /** Where {@code coppice attach} offers its terminal to an attempt. */
    public Path terminal(String attempt) {
        return run().resolve("terminals").resolve(attempt);
    }

    public Path serverLog() {
        return run().resolve("server.log");
    }
}
