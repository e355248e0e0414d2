package dev.coppice.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Oversized;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The limits in docs/troubleshooting.md, on a server that has a quarter of its usual heap and exits if that runs out. */
class SizeLimitsTest {
    private static final int MIB = 1 << 20;

    @AutoClose
    static final Installation USER = new Installation();

    private static long pid;

    @BeforeAll
    static void startASmallServer() {
        Running server = USER.export("_JAVA_OPTIONS", "-Xmx128m -XX:+ExitOnOutOfMemoryError")
                .start("serve");
        USER.export("_JAVA_OPTIONS", null);
        Waiting.eventually().until(() -> server.err().contains("serves http://"));
        pid = server.handle().pid();
    }

    @AfterEach
    void theServerLives() {
        assertThat(USER.server().path("pid").asLong()).isEqualTo(pid);
    }

    private static ObjectNode task(Object... fields) {
        return Json.with(
                Json.object("repo", USER.repository().path().toString(), "agents", List.of("shell"), "prompt", "true"),
                fields);
    }

    private static Arguments refusedTask(String message, Supplier<ObjectNode> body) {
        return Arguments.of(message, "/tasks", body);
    }

    private static Arguments refusedList(String message, String file, Supplier<String> text) {
        Supplier<ObjectNode> body = () -> Json.object("file", file, "text", text.get(), "defaults", task());
        return Arguments.of(message, "/batches", body);
    }

    static Stream<Arguments> tooMuch() {
        String laughs = IntStream.range(1, 30)
                .mapToObj(level -> "- &a" + level + " [" + ("*a" + (level - 1) + ", ").repeat(9) + "]\n")
                .collect(Collectors.joining("", "- &a0 ha\n", ""));
        return Stream.of(
                refusedTask("more than 1048576 characters", () -> task("prompt", "x".repeat(MIB + 1))),
                refusedTask("more than 4194304 characters", () -> task("prompt", "x".repeat(15 * MIB))),
                refusedTask("more than 200000 names", () -> task("allow", Collections.nCopies(3 * MIB, "a"))),
                refusedTask("more than 30000 characters", () -> task("check", "x".repeat(30_001))),
                refusedTask("'attempts' is of the wrong type", () -> task("attempts", 1.9)),
                refusedTask("at most 100 attempts", () -> task("attempts", 51, "agents", List.of("shell", "shell"))),
                refusedList("5001 tasks", "a.yaml", () -> "- a\n".repeat(5001)),
                refusedList("99000 tasks", "a.md", () -> "- [ ] a\n".repeat(99_000)),
                refusedList("larger than 3 MiB", "a.md", () -> "a".repeat(3 * MIB + 1)),
                refusedList("has no tasks", "a.md", () -> "*a* ".repeat(MIB * 3 / 4)),
                refusedList("more than 200000 keys", "a.yaml", () -> "[" + "a,".repeat(MIB) + "]"),
                refusedList("Nesting Depth exceeded max 50", "a.yaml", () -> "- ".repeat(MIB)),
                refusedList("aliases expand", "a.yaml", () -> laughs),
                refusedList("line 201: at most 20000 attempts", "a.yaml", () -> "- n: 100\n".repeat(5000)),
                refusedList(
                        "8388608 characters",
                        "a.yaml",
                        () -> "defaults: {prompt: " + "a ".repeat(MIB / 4) + "}\ntasks:\n" + "- n: 1\n".repeat(5000)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void tooMuch(String message, String route, Supplier<ObjectNode> body) {
        String before = USER.api("GET", "/tasks", "");

        HttpResponse<String> answer = USER.http("POST", route, body.get().toString());

        assertThat(answer.body()).contains(message);
        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(USER.api("GET", "/tasks", "")).isEqualTo(before);
    }

    @Test
    void aBodyThatIsTooLargeIsRefusedUnread() {
        Result answer = USER.exec(
                "sh",
                "-c",
                "printf 'POST /api/v1/tasks HTTP/1.1\\r\\nHost: a\\r\\nContent-Length: 16777217\\r\\n\\r\\n'"
                        + " | socat -t 20 - UNIX:\"$0\"",
                USER.data().resolve("run/api.sock").toString());

        assertThat(answer.out()).startsWith("HTTP/1.1 413").contains("larger than 16 MiB");
    }

    @Test
    void aFormThatIsTooLargeGetsAPageThatSaysSo() throws IOException {
        int port = URI.create(USER.server().path("url").asText()).getPort();

        assertThat(new Oversized(port, USER.server().path("token").asText(), 4 * MIB + 1)
                        .send("POST /tasks", "</html>"))
                .startsWith("HTTP/1.1 413")
                .contains("larger than 4 MiB; go back");
    }

    @Test
    void aLongKeyAndTooManyIncludedFilesAreRefused() {
        assertThat(USER.http("POST", "/tasks", task().toString(), "Idempotency-Key", "k".repeat(256))
                        .body())
                .contains("1 to 255");

        USER.write(USER.data().resolve("profiles/many.yaml"), "include: [deps]\n");
        USER.repository().sh("echo deps >.git/info/exclude; mkdir deps; cd deps; seq 1001 | xargs touch");
        assertThat(USER.http("POST", "/tasks", task("profile", "many").toString())
                        .body())
                .contains("1001 files, and at most 1000");
    }

    @Test
    void anEventThatIsTooLargeIsPassedOverAndKeptInTheRawLog() {
        USER.configure("agents: {events: {command: [bash, '{promptFile}'], format: claude}}");
        String script = """
                say() { printf '{"type": "assistant", "message": {"content": [{"type": "text", "text": "%s"}]}}\\n' "$1"; }
                say small; say "$(head -c 8M /dev/zero | tr '\\0' x)"; touch one; exit""";

        JsonNode attempt = USER.repository().done(script, "agents", List.of("events"));

        assertThat(attempt.path("finalMessage").asText()).isEqualTo("small");
        assertThat(USER.data()
                        .resolve("attempts/" + attempt.path("id").asText() + "/raw")
                        .toFile()
                        .length())
                .isGreaterThan(8L * MIB);
    }

    @Test
    void theLongestPromptRunsAndALineLargerThanTheHeapIsKept() {
        String script = "head -c 130M /dev/zero | tr '\\0' x; echo 1 >one\n#";
        String id = Json.parse(USER.api("POST", "/tasks", task("prompt", script + "x".repeat(MIB - script.length()))))
                .path("id")
                .asText();

        assertThat(Json.ofAttempts(USER.awaitEnd(id), "state")).containsExactly("done");
        assertThat(USER.data().resolve("attempts/" + id + ".1/log").toFile().length())
                .isGreaterThan(130L * MIB);
    }
}
