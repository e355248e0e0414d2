package dev.coppice.e2e.harness;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Serves a folder on loopback, as a package repository or any local service. */
public final class FileServer implements AutoCloseable {
    private final Path folder;
    private final List<String> requested = new CopyOnWriteArrayList<>();
    private final Loopback server = new Loopback(this::serve);

    public FileServer(Path folder) {
        this.folder = folder;
    }

    public String origin() {
        return server.origin();
    }

    /** {@code HOST:PORT}, as {@code --allow} takes it. */
    public String address() {
        return URI.create(origin()).getAuthority();
    }

    /** The path of each request, followed by its Authorization header if it had one. */
    public List<String> requested() {
        return List.copyOf(requested);
    }

    private void serve(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String authorization = exchange.getRequestHeaders().getFirst("Authorization");
        requested.add(authorization == null ? path : path + " " + authorization);
        Path file = folder.resolve(path.substring(1)).normalize();
        if (!file.startsWith(folder) || !Files.isRegularFile(file)) {
            Loopback.reply(exchange, 404, "text/plain", "no such file");
            return;
        }
        try (exchange) {
            exchange.sendResponseHeaders(200, Files.size(file));
            Files.copy(file, exchange.getResponseBody());
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
