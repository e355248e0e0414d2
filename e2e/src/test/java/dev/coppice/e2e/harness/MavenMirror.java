package dev.coppice.e2e.harness;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Serves what the tests' own build has fetched, so that a made-up user can build with no network. */
public final class MavenMirror implements AutoCloseable {
    private final Path repository = Path.of(System.getProperty("coppice.mavenRepository"));
    private final Loopback server = new Loopback(this::serve);

    public MavenMirror(Installation user) {
        user.write(user.home().resolve(".m2/settings.xml"), """
                <settings><mirrors>
                  <mirror><id>loopback</id><mirrorOf>*</mirrorOf><url>%s</url></mirror>
                </mirrors></settings>
                """.formatted(server.origin()));
        // Java takes the home from the user database, not from HOME.
        user.export("MAVEN_OPTS", "-Duser.home=" + user.home());
    }

    private void serve(HttpExchange exchange) throws IOException {
        Path file = repository
                .resolve(exchange.getRequestURI().getPath().substring(1))
                .normalize();
        if (file.endsWith("maven-metadata.xml") && Files.isDirectory(file.getParent())) {
            // A local repository adds the name of its source.
            try (DirectoryStream<Path> named = Files.newDirectoryStream(file.getParent(), "maven-metadata-*.xml")) {
                for (Path each : named) {
                    file = each;
                }
            }
        }
        // On a connection that is kept, each small answer would wait 40 ms for an acknowledgement.
        exchange.getResponseHeaders().set("Connection", "close");
        try (exchange) {
            if (file.startsWith(repository) && Files.isRegularFile(file)) {
                exchange.sendResponseHeaders(200, Files.size(file));
                Files.copy(file, exchange.getResponseBody());
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
