package dev.coppice.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.DirectRun;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.McpClient;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code coppice mcp}, through which an interactive agent hands work to sandboxed ones. */
class McpTest {
    private static final List<String> SHELL = List.of("shell");
    private static final Pattern CUT = Pattern.compile("\n\\[Cut here\\. .* with offset (\\d+)\\.]\\z");

    @AutoClose
    final Installation user = new Installation();

    private McpClient connect() {
        return new McpClient(user, Product.launcher());
    }

    private static String awaitEnd(McpClient client, String id) {
        return client.call("wait_task", "id", id, "timeoutSeconds", 3600);
    }

    @Test
    void claudeCodeQueuesATaskAndReadsItsDiff() throws IOException {
        Path launcher = Product.launcher().toRealPath();
        // The server must run outside the sandbox that this test puts Claude Code in.
        user.installAgents().server();
        try (ScriptedModel model = new ScriptedModel("")) {
            model.thenCall("mcp__coppice__add_task", Json.object("prompt", "echo $((6 * 7)) >answer", "agents", SHELL))
                    .thenCall("mcp__coppice__wait_task", Json.object("id", "1", "timeoutSeconds", 3600))
                    .thenCall("mcp__coppice__show_diff", Json.object("id", "1"));
            user.export("ANTHROPIC_API_KEY", "sk-ant-made-up-7f3a9c1e55")
                    .export("ANTHROPIC_BASE_URL", model.origin())
                    .export("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
                    .export("MCP_TIMEOUT", "600000");
            JsonNode server = Json.object("command", launcher.toString(), "args", List.of("mcp"));
            String servers =
                    Json.object("mcpServers", Map.of("coppice", server)).toString();

            DirectRun.of(
                            user,
                            List.of("claude", "-p", "--mcp-config", servers, "--allowedTools", "mcp__coppice"),
                            "Hand it over",
                            List.of(model.origin()),
                            List.of(
                                    launcher.getParent().getParent(),
                                    Path.of(System.getProperty("java.home")),
                                    user.data()))
                    .ok();

            assertThat(model.requests())
                    .anySatisfy(
                            request -> assertThat(request.body()).contains("Queued task 1", "+++ b/answer", "\\n+42"));
        }
        assertThat(user.repository().read(user.task("1").at("/attempts/0"), "answer"))
                .isEqualTo("42");
        assertThat(user.repository().git("log", "--oneline", "main").lines()).hasSize(1);
    }

    @Test
    void takesARaceFromItsStartThroughAReplyToACancel() {
        try (McpClient client = connect()) {
            assertThat(client.call(
                            "add_task",
                            "prompt",
                            "echo said; echo größe >note",
                            "agents",
                            SHELL,
                            "attempts",
                            2,
                            "title",
                            "Note"))
                    .startsWith("Queued task 1: Note");
            assertThat(awaitEnd(client, "1")).contains("1.1  done", "1.2  done").doesNotContain("not ended");
            assertThat(client.call("list_tasks", "repo", ".")).contains("1.2", "Note");
            assertThat(client.call("show_log", "id", "1.1")).contains("said");
            assertThat(client.call("show_diff", "id", "1.1")).contains("+größe");
            assertThat(client.call("show_diff", "id", "1.1", "against", "1.2")).isEqualTo("No changes.");
            assertThat(client.call("compare_attempts", "id", "1")).contains("1.1", "1.2", "note");

            client.call("reply_to_task", "id", "1.2", "text", "echo more >>note; echo ready-$((1 + 1)); sleep 3000");
            user.awaitLog("1.2", "ready-2");
            CompletableFuture<String> waiting = client.start("wait_task", "id", "1.2", "timeoutSeconds", 3600);
            assertThat(client.call("wait_task", "id", "1.2", "timeoutSeconds", 0))
                    .contains("has not ended");
            client.call("cancel_task", "id", "1.2");

            assertThat(waiting.join()).contains("1.2  cancelled");
            assertThat(client.call("show_diff", "id", "1.2")).contains("+more");
            assertThat(client.refusal("show_task", "id", "99")).contains("99");
        }
    }

    @Test
    void neitherWidensTheSandboxNorLands() {
        user.write(user.data().resolve("profiles/wide.yaml"), "env: {WIDE: 'yes'}\n");
        Map<String, Object> forbidden = Map.of(
                "network", "host",
                "allow", List.of("localhost:1"),
                "profile", "wide",
                "on", "elsewhere",
                "template", "review",
                "environment", Map.of("PATH", "/"),
                "land", true,
                "pr", true,
                "issue", "1");
        try (McpClient client = connect()) {
            assertThat(client.tools())
                    .containsOnlyKeys(
                            "add_task list_tasks show_task wait_task show_log show_diff compare_attempts reply_to_task cancel_task"
                                    .split(" "));
            forbidden.forEach((name, value) -> assertThat(
                            client.refusal("add_task", "prompt", "true", "agents", SHELL, "check", "true", name, value))
                    .contains("'" + name + "'"));
            assertThat(client.call("list_tasks")).startsWith("No tasks");

            // A reply would run in the sandbox of the user's own task, and land as that does.
            for (String options :
                    List.of("--land --check false", "--network host", "--allow example.test", "--profile wide")) {
                String id = user.add("true", options.split(" "));
                assertThat(client.refusal("reply_to_task", "id", id, "text", "echo x >x"))
                        .contains("only the user");
            }
            client.call("reply_to_task", "id", user.add("true", "--network", "none"), "text", "true");
        }
    }

    @Test
    void longAnswersComeInPagesThatAddUp() {
        try (McpClient client = connect()) {
            client.call("add_task", "prompt", "seq -f 'größe %g' 9000 | tee long", "agents", SHELL);
            awaitEnd(client, "1");

            assertThat(allPages(client, "show_diff"))
                    .isEqualTo(user.coppice("diff", "1").ok().out());
            assertThat(allPages(client, "show_log")).isEqualTo(user.log("1"));
            assertThat(client.call("show_log", "id", "1"))
                    .contains("größe 9000", "offset 0")
                    .doesNotContain("größe 1\n", "Cut here");
        }
    }

    private static String allPages(McpClient client, String tool) {
        StringBuilder whole = new StringBuilder();
        int offset = 0;
        while (true) {
            String page = client.call(tool, "id", "1", "offset", offset);
            assertThat(page.getBytes(UTF_8).length).isLessThan(20_200);
            Matcher cut = CUT.matcher(page);
            if (!cut.find()) {
                return whole.append(page).toString();
            }
            whole.append(page, 0, cut.start());
            offset = Integer.parseInt(cut.group(1));
        }
    }

    @Test
    void parallelCallsStartOneServerWithoutTheSdk() throws IOException {
        try (McpClient client = connect()) {
            List<CompletableFuture<String>> calls = IntStream.range(0, 8)
                    .mapToObj(i -> client.start("list_tasks"))
                    .toList();
            assertThat(calls).allSatisfy(call -> assertThat(call.join()).startsWith("No tasks"));
            assertThat(Processes.read(user.server().path("pid").asLong(), "cmdline"))
                    .contains("coppice.jar")
                    .doesNotContain("lib/mcp");

            user.coppice("stop").ok();
            assertThat(client.call("list_tasks")).startsWith("No tasks");
        }
        Path jar = Product.launcher().toRealPath().getParent().resolveSibling("lib/coppice.jar");
        try (JarFile product = new JarFile(jar.toFile())) {
            assertThat(product.getManifest().getMainAttributes().getValue("Class-Path"))
                    .contains("picocli")
                    .doesNotContain("mcp", "reactor", "json-schema");
        }
    }

    @Test
    void goesOnAfterLinesThatAreNoMessages() {
        try (McpClient client = connect()) {
            List.of("not JSON", "", "null", "{}", "[1]").forEach(client::sendLine);
            assertThat(client.tools()).containsKey("add_task");
        }
    }
}
