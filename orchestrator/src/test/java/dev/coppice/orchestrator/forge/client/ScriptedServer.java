package dev.coppice.orchestrator.forge.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** Answers in order, and notes each request's path, token and ETag. */
final class ScriptedServer implements AutoCloseable {
    private record Reply(int status, String body, Map<String, String> headers) {}

    private final Queue<Reply> replies = new ConcurrentLinkedQueue<>();
    final List<String> requests = new CopyOnWriteArrayList<>();
    final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

    ScriptedServer() throws IOException {
        server.createContext("/", this::answer);
        server.start();
    }

    void answer(HttpExchange exchange) throws IOException {
        requests.add(exchange.getRequestURI() + " "
                + exchange.getRequestHeaders().getFirst("Authorization") + " "
                + exchange.getRequestHeaders().getFirst("If-None-Match"));
        Reply reply = replies.remove();
        reply.headers().forEach(exchange.getResponseHeaders()::set);
        exchange.sendResponseHeaders(
                reply.status(), reply.body().isEmpty() ? -1 : reply.body().length());
        try (exchange) {
            if (!reply.body().isEmpty()) {
                exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
            }
        }
    }

    void reply(int status, String body, Map<String, String> headers) {
        replies.add(new Reply(status, body, headers));
    }

    String origin() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
