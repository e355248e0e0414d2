package dev.coppice.e2e.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** The address at which Coppice reaches a forge. It counts polls, and can fail in a forge's place. */
final class Front implements AutoCloseable {
    record Request(String method, URI uri, Headers headers, byte[] body) {
        String line() {
            return method + " " + uri.getRawPath();
        }

        JsonNode json() {
            return Json.parse(new String(body, UTF_8));
        }
    }

    record Answer(int status, Map<String, String> headers, byte[] body) {
        static Answer of(int status, Object body) {
            return new Answer(
                    status,
                    Map.of("Content-Type", "application/json"),
                    body.toString().getBytes(UTF_8));
        }

        Answer with(String header, String value) {
            Map<String, String> more = new HashMap<>(headers);
            more.put(header, value);
            return new Answer(status, more, body);
        }
    }

    private record Failure(String line, Answer answer) {}

    private record Trap(String line, Runnable action) {}

    private final Function<Request, Answer> forge;
    private final Loopback server = new Loopback(this::serve);
    private final AtomicInteger polls = new AtomicInteger();
    private final AtomicReference<Trap> trap = new AtomicReference<>();
    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    private volatile Failure failure;

    Front(Function<Request, Answer> forge) {
        this.forge = forge;
    }

    String origin() {
        return server.origin();
    }

    /** Every request gets this answer, until it is set to null. */
    void failWith(Answer answer) {
        failWith(".*", answer);
    }

    void failWith(String linePattern, Answer answer) {
        failure = answer == null ? null : new Failure(linePattern, answer);
    }

    /** Runs {@code action} once, when the forge has carried out such a request and Coppice has no answer yet. */
    void afterNext(String linePattern, Runnable action) {
        trap.set(new Trap(linePattern, action));
    }

    /** Waits until a whole poll has seen the forge as it is now. */
    void awaitPoll() {
        int before = polls.get();
        Waiting.eventually().until(() -> polls.get() >= before + 2 || !faults.isEmpty());
        assertSound();
    }

    void assertSound() {
        assertThat(faults)
                .as("faults in requests to the forge, or in its answers")
                .isEmpty();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI(),
                    exchange.getRequestHeaders(),
                    exchange.getRequestBody().readAllBytes());
            Answer answer = Optional.ofNullable(failure)
                    .filter(set -> request.line().matches(set.line()))
                    .map(Failure::answer)
                    .orElseGet(() -> ask(request));
            if (request.line().matches("GET .*/issues")
                    && !request.uri().getQuery().matches("(.*&)?page=([2-9]|\\d\\d).*")) {
                polls.incrementAndGet();
            }
            Trap set = trap.get();
            if (set != null && request.line().matches(set.line()) && trap.compareAndSet(set, null)) {
                set.action().run();
            }
            answer.headers().forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(answer.status(), answer.body().length == 0 ? -1 : answer.body().length);
            if (answer.body().length > 0) {
                exchange.getResponseBody().write(answer.body());
            }
        }
    }

    private Answer ask(Request request) {
        try {
            return forge.apply(request);
        } catch (RuntimeException | AssertionError e) {
            faults.add(new AssertionError(request.line() + ": " + e, e));
            return Answer.of(500, "{}");
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
