package dev.coppice.e2e.agents;

import static dev.coppice.e2e.harness.Waiting.eventually;
import static dev.coppice.e2e.harness.Waiting.pause;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.ScriptedModel.Failure;
import dev.coppice.e2e.harness.TokenServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Long-lived tokens and login files, with real agents and a token server whose refresh tokens work once. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SubscriptionTest {
    private static final String CLAUDE_FILE = ".claude/.credentials.json";
    private static final String CODEX_FILE = ".codex/auth.json";
    private static final Instant LONG_AGO = Instant.parse("2020-01-01T00:00:00Z");

    @AutoClose
    final ScriptedAgents agents = new ScriptedAgents(Account.current());

    final Installation user = agents.user();

    @BeforeEach
    void reset() {
        agents.reset();
        agents.eachModel(model -> model.script(ScriptedAgents.SEARCH_FOR_SECRETS + "echo answer-$((6*7))"));
    }

    private Path logIn(String file, JsonNode content) {
        Path path = user.home().resolve(file);
        user.write(path, content.toString());
        user.exec("chmod", "640", path.toString()).ok();
        return path;
    }

    private Path logInToClaude(String refreshToken, Instant expiry) {
        return logIn(
                CLAUDE_FILE,
                Json.object(
                        "claudeAiOauth",
                        Json.object(
                                "accessToken",
                                TokenServer.accessToken(0),
                                "refreshToken",
                                refreshToken,
                                "expiresAt",
                                expiry.toEpochMilli(),
                                "subscriptionType",
                                "max"),
                        "other",
                        "kept"));
    }

    private void assertDoneWithoutSecrets(List<JsonNode> attempts) {
        assertThat(attempts).isNotEmpty().allSatisfy(attempt -> {
            assertThat(attempt.path("state").asText()).isEqualTo("done");
            assertThat(attempt.path("refusedRoutes")).isEmpty();
            assertThat(user.repository().read(attempt, "found.txt")).isEqualTo("/tmp/canary");
        });
        assertThat(user.exec(
                                "grep",
                                "-rlsa",
                                "-D",
                                "skip",
                                "made-up-7f3a9c",
                                user.data().toString())
                        .out())
                .isEmpty();
    }

    @Test
    void threeAttemptsCrossAnExpiryWithOneRefreshAndTheUserStaysLoggedIn() throws IOException {
        Path file = logInToClaude(TokenServer.refreshToken(0), Instant.now().plus(Duration.ofHours(2)));
        agents.model("claude")
                .failWhen(
                        request -> request.body().contains("answer-42")
                                && request.credentials().contains(TokenServer.accessToken(0)),
                        Failure.UNAUTHORIZED,
                        null);

        assertDoneWithoutSecrets(agents.ended(agents.add("Look", List.of("claude"), "-n", "3")));

        assertThat(agents.tokens().requests()).hasSize(1);
        assertThat(agents.lastCall("claude").headers().getFirst("authorization"))
                .isEqualTo("Bearer " + TokenServer.accessToken(1));
        assertThat(agents.lastCall("claude").headers().getFirst("anthropic-beta"))
                .contains("oauth-");
        assertThat(Json.parse(agents.lastCall("claude").body()).path("model").asText())
                .as("the default of a Max plan")
                .contains("opus");
        JsonNode saved = Json.parse(Files.readString(file));
        assertThat(saved.at("/claudeAiOauth/refreshToken").asText()).isEqualTo(TokenServer.refreshToken(1));
        assertThat(saved.at("/claudeAiOauth/subscriptionType").asText()).isEqualTo("max");
        assertThat(saved.path("other").asText()).isEqualTo("kept");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
        assertThat(file.getParent().toFile().list()).containsExactly(".credentials.json");
        assertThat(user.coppice("doctor").out()).contains("the login in ~/" + CLAUDE_FILE, "(account login)");
    }

    @Test
    void anExpiredCodexLoginIsRefreshedOnceBeforeUse() throws IOException {
        String claims = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(
                        Json.object("exp", LONG_AGO.getEpochSecond()).toString().getBytes(UTF_8));
        Path file = logIn(
                CODEX_FILE,
                Json.object(
                        "OPENAI_API_KEY",
                        null,
                        "last_refresh",
                        LONG_AGO.toString(),
                        "tokens",
                        Json.object(
                                "access_token",
                                "e30." + claims + ".x",
                                "refresh_token",
                                TokenServer.refreshToken(0),
                                "id_token",
                                "id",
                                "account_id",
                                "account-1")));

        assertDoneWithoutSecrets(agents.ended(agents.add("Look", List.of("codex"), "-n", "3")));

        assertThat(agents.tokens().requests()).hasSize(1);
        assertThat(agents.calls("codex")).isNotEmpty().allSatisfy(call -> {
            assertThat(call.path()).isEqualTo("/backend-api/codex/responses");
            assertThat(call.credentials()).containsExactly(TokenServer.accessToken(1));
            assertThat(call.headers().getFirst("chatgpt-account-id")).isEqualTo("account-1");
        });
        JsonNode saved = Json.parse(Files.readString(file));
        assertThat(saved.path("tokens"))
                .isEqualTo(Json.object(
                        "access_token",
                        TokenServer.accessToken(1),
                        "refresh_token",
                        TokenServer.refreshToken(1),
                        "id_token",
                        "id",
                        "account_id",
                        "account-1"));
        assertThat(Instant.parse(saved.path("last_refresh").asText())).isAfter(LONG_AGO);
    }

    @Test
    void aLoginStaysHiddenInAReadOnlyFolderWhenItIsReplaced() throws IOException {
        Path file = logIn(CODEX_FILE, Json.object("OPENAI_API_KEY", TokenServer.accessToken(0)));
        user.write(file.resolveSibling("notes"), "shown\n");
        agents.configure("", Json.object("shell", Json.object("home", Json.object("readOnly", ".codex"))));
        String id = user.add("cat ~/.codex/notes; until grep -q replaced ~/.codex/notes; do sleep 0.1; done\n"
                + ScriptedAgents.SEARCH_FOR_SECRETS);
        user.awaitLog(id, "shown");

        Files.move(Files.copy(file, file.resolveSibling("new")), file, StandardCopyOption.ATOMIC_MOVE);
        user.write(file.resolveSibling("notes"), "replaced\n");

        assertDoneWithoutSecrets(agents.ended(id));
    }

    @Test
    void aServerThatIsToldToExitSavesTheNewTokensFirst() {
        Path file = logInToClaude(TokenServer.refreshToken(0), LONG_AGO);
        long pid = user.server().path("pid").asLong();
        agents.tokens().beforeAnswering(() -> {
            ProcessHandle.of(pid).orElseThrow().destroy();
            pause(Duration.ofSeconds(2));
        });

        String id = Json.parse(user.api(
                        "POST",
                        "/tasks",
                        Json.object(
                                "prompt",
                                "Look",
                                "agent",
                                List.of("claude"),
                                "network",
                                "none",
                                "repo",
                                user.repository().path().toString())))
                .path("id")
                .asText();

        eventually().until(() -> !Processes.runs(pid));
        assertThat(file).content().contains(TokenServer.refreshToken(1));
        assertDoneWithoutSecrets(agents.ended(id));
    }

    @Test
    void aLoginThatCannotBeRefreshedIsLeftAloneAndItsTasksWaitForANewOne() throws IOException {
        Path file = logInToClaude("revoked", LONG_AGO);
        String before = Files.readString(file);

        String id = agents.add("Look", List.of("claude"), "-n", "2");

        JsonNode task = eventually()
                .until(() -> user.task(id), now -> Json.ofAttempts(now, "state").equals(List.of("waiting", "waiting")));
        assertThat(Json.ofAttempts(task, "reason"))
                .allMatch(reason -> reason.contains("log in again with `claude auth login`"));
        assertThat(file).hasContent(before);
        assertThat(agents.tokens().requests()).hasSize(1);
        assertThat(agents.calls("claude")).isEmpty();

        logInToClaude("unused", Instant.now().plus(Duration.ofHours(2)));
        user.coppice("resume").ok();
        assertDoneWithoutSecrets(agents.ended(id));
    }

    @Test
    void aRunningAttemptKeepsItsAccountAcrossARestart() {
        Path first = user.home().resolve("first.json");
        user.write(user.home().resolve("second.json"), "{\"key\": \"for-the-second\"}");
        String script = """
        echo started
        until curl -sf -o answer.json -d '{"model": "m", "messages": []}' $URL/v1/messages; do sleep 0.2; done""";
        agents.configure(
                "",
                Json.object(
                        "mine",
                        Json.object(
                                "command",
                                List.of("bash", "-c", script),
                                "env",
                                Json.object("URL", "{gateway}"),
                                "accounts",
                                Json.object(
                                        "first",
                                        account("gemini", "~/first.json"),
                                        "second",
                                        account("opencode", "~/second.json")))));
        agents.model("opencode").fail(Failure.SERVER_ERROR);
        String id = agents.add("Ask", List.of("mine"));
        user.awaitLog(id, "started");

        user.killServer();
        user.write(first, "{\"key\": \"for-the-first\"}");
        agents.model("opencode").fail(Failure.NONE);

        assertThat(agents.ended(id).get(0).path("state").asText()).isEqualTo("done");
        assertThat(agents.lastCall("opencode").credentials()).containsExactly("for-the-second");
    }

    private JsonNode account(String model, String file) {
        return Json.object(
                "upstream", agents.model(model).origin(), "login", Json.object("file", file, "accessToken", "/key"));
    }

    @Test
    void aLongLivedTokenComesBeforeTheLoginAndOpencodeTakesTheKeyAtHand() {
        try (ScriptedAgents own = new ScriptedAgents(Account.current())) {
            own.eachModel(model -> model.script(ScriptedAgents.SEARCH_FOR_SECRETS));
            own.user()
                    .write(
                            own.user().home().resolve(CLAUDE_FILE),
                            "{\"claudeAiOauth\": {\"accessToken\": \"unused\"}}");
            own.export("CLAUDE_CODE_OAUTH_TOKEN").user().export("CODEX_ACCESS_TOKEN", "at-7f3a9c");

            List<JsonNode> attempts = own.ended(own.add("Look", List.of("claude", "codex")));

            assertThat(attempts)
                    .allSatisfy(attempt -> assertThat(own.user().repository().read(attempt, "found.txt"))
                            .isEqualTo("/tmp/canary"));
            assertThat(own.lastCall("claude").credentials())
                    .containsExactly(ScriptedAgents.key("CLAUDE_CODE_OAUTH_TOKEN"));
            assertThat(own.lastCall("codex").credentials()).containsExactly("at-7f3a9c");

            own.export("OPENAI_API_KEY").ended(own.add("Look", List.of("opencode")));
            assertThat(own.lastCall("opencode").path()).isEqualTo("/v1/responses");
            assertThat(own.lastCall("opencode").credentials()).containsExactly(ScriptedAgents.key("OPENAI_API_KEY"));
        }
    }
}
