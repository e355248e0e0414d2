package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Runs {@code coppice mcp} in the user's repository, and speaks JSON-RPC to it. Closing it requires a clean exit. */
public final class McpClient implements AutoCloseable {
    private final Process process;
    private final PrintWriter requests;
    private final AtomicInteger ids = new AtomicInteger();
    private final Map<Integer, CompletableFuture<JsonNode>> answers = new ConcurrentHashMap<>();

    public McpClient(Installation user, Path launcher) {
        try {
            process = user.builder(user.repository().path(), List.of(launcher.toString(), "mcp"))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        requests = new PrintWriter(process.getOutputStream(), true, UTF_8);
        Thread reader = new Thread(() -> process.inputReader(UTF_8)
                .lines()
                .map(Json::parse)
                .filter(answer -> answer.hasNonNull("id"))
                .forEach(answer -> answers.get(answer.path("id").asInt()).complete(answer.path("result"))));
        reader.setDaemon(true);
        reader.start();
        JsonNode client = Json.object("name", "test", "version", "1");
        send("initialize", Json.object("protocolVersion", "2025-06-18", "capabilities", Map.of(), "clientInfo", client))
                .join();
        sendLine(Json.object("jsonrpc", "2.0", "method", "notifications/initialized")
                .toString());
    }

    public void sendLine(String line) {
        requests.println(line);
    }

    private CompletableFuture<JsonNode> send(String method, JsonNode parameters) {
        int id = ids.incrementAndGet();
        CompletableFuture<JsonNode> answer = new CompletableFuture<>();
        answers.put(id, answer);
        sendLine(Json.object("jsonrpc", "2.0", "id", id, "method", method, "params", parameters)
                .toString());
        return answer.orTimeout(Waiting.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    public Map<String, JsonNode> tools() {
        return Json.items(send("tools/list", Json.object()).join().path("tools"))
                .collect(Collectors.toMap(tool -> tool.path("name").asText(), tool -> tool));
    }

    /** Takes the arguments' names and values in turn, and gives the answer's text. */
    public CompletableFuture<String> start(String tool, Object... arguments) {
        return start(false, tool, arguments);
    }

    private CompletableFuture<String> start(boolean refused, String tool, Object... arguments) {
        return send("tools/call", Json.object("name", tool, "arguments", Json.object(arguments)))
                .thenApply(result -> {
                    assertThat(result.path("isError").toString())
                            .as("isError of %s", result)
                            .isEqualTo(String.valueOf(refused));
                    return result.at("/content/0/text").asText();
                });
    }

    public String call(String tool, Object... arguments) {
        return start(tool, arguments).join();
    }

    public String refusal(String tool, Object... arguments) {
        return start(true, tool, arguments).join();
    }

    @Override
    public void close() {
        requests.close();
        try {
            Waiting.eventually().until(() -> !process.isAlive());
            assertThat(process.exitValue()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
