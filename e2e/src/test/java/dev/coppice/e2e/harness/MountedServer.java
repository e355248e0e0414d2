package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** A foreground server with mounts of its own, which need no root and go when it does. */
public final class MountedServer {
    private MountedServer() {}

    /** Runs the shell script {@code mounts} and then the server, and returns its process id once it listens. */
    public static long start(Installation user, String mounts) {
        Running server = user.start(
                user.home(),
                new byte[0],
                List.of(
                        "unshare",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-ec",
                        mounts + "\nexec \"$0\" serve",
                        Product.launcher().toString()));
        Waiting.eventually()
                .until(() -> server.err().contains("serves http://")
                        || !server.handle().isAlive());
        assertThat(server.err()).contains("serves http://");
        return server.handle().pid();
    }
}
