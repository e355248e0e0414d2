package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A model server for real agents. It answers a prompt with one call of the agent's shell tool, and that call's result
 * with a final message. It speaks Anthropic Messages, OpenAI Responses and Chat Completions, and Gemini.
 */
public final class ScriptedModel implements AutoCloseable {
    public static final String FINAL_TEXT = "Done: the scripted command has run.";
    public static final int INPUT_TOKENS = 100;
    public static final int OUTPUT_TOKENS = 20;

    private static final String JSON = "application/json";

    /** How model requests fail. */
    public enum Failure {
        NONE(200, ""),
        UNAUTHORIZED(401, "Invalid API key (scripted)"),
        RATE_LIMIT(429, "Rate limit exceeded (scripted)"),
        /** A 429 that means "used up", not "slow down". */
        QUOTA(429, "Usage limit reached (scripted)"),
        SERVER_ERROR(500, "Internal error (scripted)"),
        OVERLOADED(503, "Overloaded (scripted)"),
        /** Closes the connection without an answer. */
        DROP(0, ""),
        /** Closes the connection after the answer's first event. */
        CUT(0, ""),
        /** Accepts the request and never answers. */
        HANG(0, ""),
        /** Accepts the request, and answers it once another way to fail is set. */
        SLOW(0, "");

        final int status;
        final String message;

        Failure(int status, String message) {
            this.status = status;
            this.message = message;
        }
    }

    /** A request as it arrived. */
    public record Request(String method, String path, Headers headers, String body) {
        /** The values of all headers that can carry a key, without any {@code Bearer}. */
        public List<String> credentials() {
            return Stream.of("authorization", "x-api-key", "x-goog-api-key")
                    .flatMap(name -> headers.getOrDefault(name, List.of()).stream())
                    .map(value -> value.replaceFirst("^Bearer ", ""))
                    .toList();
        }
    }

    /** What one answer has cost. */
    public record Bill(Instant at, int input, int output) {}

    private record Refusal(Predicate<Request> which, int status, String body) {}

    private final List<Bill> bills = new CopyOnWriteArrayList<>();
    private volatile Refusal refusal = new Refusal(request -> false, 0, "");
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Loopback server = new Loopback(this::handle);
    private volatile String command;
    private volatile List<ModelApi.Call> toolCalls = List.of();
    private volatile Failure failure = Failure.NONE;
    private volatile Predicate<Request> failing = request -> true;
    private volatile CompletableFuture<Void> modeChanged = new CompletableFuture<>();
    private volatile Duration retryAfter;
    private volatile String finalText = FINAL_TEXT;

    public ScriptedModel(String command) {
        this.command = command;
    }

    public String origin() {
        return server.origin();
    }

    /** Sets the shell command that the agent is told to run. */
    public void script(String shellCommand) {
        command = shellCommand;
    }

    /** Adds to the calls that Anthropic Messages makes, one in each answer, in place of the shell command. */
    public ScriptedModel thenCall(String tool, Object arguments) {
        toolCalls = Stream.concat(toolCalls.stream(), Stream.of(new ModelApi.Call(tool, arguments)))
                .toList();
        return this;
    }

    /** Sets the final message. */
    public void say(String text) {
        finalText = text;
    }

    public void fail(Failure mode) {
        fail(mode, null);
    }

    /** {@code wait} is sent as Retry-After, and as the time until a quota resets. */
    public void fail(Failure mode, Duration wait) {
        failWhen(request -> true, mode, wait);
    }

    /** Fails only the requests that match. */
    public void failWhen(Predicate<Request> which, Failure mode, Duration wait) {
        failing = which;
        retryAfter = wait;
        failure = mode;
        modeChanged.complete(null);
        modeChanged = new CompletableFuture<>();
    }

    /** Fails for a while, counted from the next request. */
    public void failFor(Failure mode, Duration length, Duration wait) {
        AtomicReference<Instant> first = new AtomicReference<>();
        failWhen(
                request -> first.updateAndGet(time -> time == null ? Instant.now() : time)
                        .plus(length)
                        .isAfter(Instant.now()),
                mode,
                wait);
    }

    /** Answers the requests that match with a provider's own words. */
    public void refuse(Predicate<Request> which, int status, String body) {
        refusal = new Refusal(which, status, body);
    }

    public List<Bill> bills() {
        return List.copyOf(bills);
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    /** Forgets all requests and failures, for the next test. */
    public void reset() {
        requests.clear();
        bills.clear();
        refuse(request -> false, 0, "");
        fail(Failure.NONE);
    }

    private void handle(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Request request = new Request(
                exchange.getRequestMethod(), exchange.getRequestURI().getPath(), exchange.getRequestHeaders(), body);
        Optional<ModelApi> api = Stream.of(
                        new AnthropicApi(toolCalls), new OpenAiResponsesApi(), new OpenAiChatApi(), new GeminiApi())
                .filter(candidate -> request.method().equals("POST") && candidate.serves(request.path()))
                .findFirst();
        if ("websocket".equalsIgnoreCase(request.headers().getFirst("upgrade"))) {
            requests.add(request);
            // Makes a client that tries WebSocket first fall back at once.
            Loopback.reply(exchange, 426, JSON, Json.object("error", Json.object("message", "use HTTP")));
        } else if (request.path().matches("(?i).*count_?tokens")) {
            requests.add(request);
            Loopback.reply(exchange, 200, JSON, Json.object("input_tokens", INPUT_TOKENS, "totalTokens", INPUT_TOKENS));
        } else if (api.isEmpty()) {
            requests.add(request);
            Loopback.reply(
                    exchange,
                    404,
                    JSON,
                    Json.object("error", Json.object("message", "not scripted: " + request.path())));
        } else {
            answer(exchange, api.get(), request);
        }
    }

    private void answer(HttpExchange exchange, ModelApi api, Request request) throws IOException {
        CompletableFuture<Void> changed = modeChanged;
        Failure mode = failing.test(request) ? failure : Failure.NONE;
        // Only now, since a test that sees the request may go on to set another way to fail.
        requests.add(request);
        if (mode == Failure.SLOW) {
            changed.join();
            mode = Failure.NONE;
        }
        Duration wait = retryAfter;
        Refusal scripted = refusal;
        if (scripted.which().test(request)) {
            Loopback.reply(exchange, scripted.status(), JSON, scripted.body());
        } else if (mode == Failure.DROP) {
            throw new IOException("the server drops the connection of a handler that fails");
        } else if (mode == Failure.CUT) {
            cut(exchange, api, api.answer(request.path(), Json.parse(request.body()), command));
        } else if (mode == Failure.NONE) {
            bills.add(new Bill(Instant.now(), INPUT_TOKENS, OUTPUT_TOKENS));
            ModelApi.Answer answer = api.answer(request.path(), Json.parse(request.body()), command);
            if (request.path().endsWith("/invoke-with-response-stream")) {
                BedrockFrames.reply(exchange, answer.body());
            } else {
                Loopback.reply(
                        exchange,
                        200,
                        answer.type(),
                        answer.body()
                                .replace(
                                        '"' + FINAL_TEXT + '"',
                                        TextNode.valueOf(finalText).toString()));
            }
        } else if (mode != Failure.HANG) {
            if (wait != null) {
                exchange.getResponseHeaders().set("Retry-After", String.valueOf(wait.toSeconds()));
            }
            long resetsAt = Instant.now()
                    .plus(wait == null ? Duration.ofHours(1) : wait)
                    .getEpochSecond();
            Loopback.reply(exchange, mode.status, JSON, api.error(mode, resetsAt, exchange.getResponseHeaders()));
        }
    }

    private void cut(HttpExchange exchange, ModelApi api, ModelApi.Answer answer) throws IOException {
        int firstEnd = answer.body().indexOf("\n\n") + 2;
        boolean hasMore = firstEnd > 1 && firstEnd < answer.body().length();
        if (hasMore && api instanceof AnthropicApi) {
            bills.add(new Bill(Instant.now(), INPUT_TOKENS, 1));
        }
        exchange.getResponseHeaders().set("Content-Type", answer.type());
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody()
                .write(answer.body().substring(0, hasMore ? firstEnd : 10).getBytes(UTF_8));
        exchange.getResponseBody().flush();
        throw new IOException("the server drops the connection of a handler that fails");
    }

    @Override
    public void close() {
        fail(Failure.NONE);
        server.close();
    }
}
