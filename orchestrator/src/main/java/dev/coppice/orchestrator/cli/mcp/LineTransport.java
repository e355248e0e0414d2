package dev.coppice.orchestrator.cli.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * MCP's stdio transport: one message on each line. The SDK's own stops reading for good at a line that it cannot parse,
 * and does not tell its owner of that or of the input's end.
 */
final class LineTransport implements McpServerTransportProvider, McpServerTransport {
    private static final String PARSE_ERROR =
            "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32700,\"message\":\"the line is not a JSON-RPC message\"}}";
    private static final long LAST_ANSWERS_SECONDS = 10;

    private final McpJsonMapper json = new JacksonMcpJsonMapper(new ObjectMapper());
    private final PrintWriter out;
    private @Nullable McpServerSession session;

    LineTransport(OutputStream out) {
        this.out = new PrintWriter(out, true, UTF_8);
    }

    /** Returns when the input has ended, and the calls under way have had a while to answer. */
    void read(InputStream in) {
        List<CompletableFuture<?>> unanswered = new ArrayList<>();
        new BufferedReader(new InputStreamReader(in, UTF_8))
                .lines()
                .filter(line -> !line.isBlank())
                .map(this::handle)
                .forEach(call -> {
                    unanswered.removeIf(CompletableFuture::isDone);
                    unanswered.add(call);
                });
        CompletableFuture.allOf(unanswered.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, LAST_ANSWERS_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private CompletableFuture<Void> handle(String line) {
        return Mono.fromCallable(() -> McpSchema.deserializeJsonRpcMessage(json, line))
                .doOnError(failure -> out.println(PARSE_ERROR))
                .flatMap(message -> Objects.requireNonNull(session).handle(message))
                .onErrorComplete()
                .toFuture();
    }

    @Override
    public void setSessionFactory(McpServerSession.Factory factory) {
        session = factory.create(this);
    }

    @Override
    public Mono<Void> sendMessage(McpSchema.JSONRPCMessage message) {
        return Mono.fromCallable(() -> json.writeValueAsString(message))
                .doOnNext(out::println)
                .then();
    }

    @Override
    public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
        return json.convertValue(data, type);
    }

    @Override
    public Mono<Void> notifyClients(String method, Object parameters) {
        return Objects.requireNonNull(session).sendNotification(method, parameters);
    }

    @Override
    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }

    @Override
    public void close() {
        out.flush();
    }

    @Override
    public List<String> protocolVersions() {
        return McpServerTransportProvider.super.protocolVersions();
    }
}
