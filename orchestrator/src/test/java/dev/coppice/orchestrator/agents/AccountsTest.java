package dev.coppice.orchestrator.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.UserEnvironment;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountsTest extends UserFixture {
    private static final String LOGIN = "{\"claudeAiOauth\": {\"accessToken\": \"%s\", \"subscriptionType\": \"max\"}}";

    /** Where the gateway would send which headers. */
    private static String sent(TurnSecretsAndSetup given) {
        assertThat(given.refusal()).isEmpty();
        assertThat(given.missing()).isEmpty();
        return given.account().orElseThrow().provider() + " "
                + new TreeMap<>(
                        given.secrets().modelKeys().current().orElseThrow().headers());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
  claude | ANTHROPIC_API_KEY=k ANTHROPIC_BASE_URL=https://llm.example.org/a/ | https://llm.example.org/a {x-api-key=k}
  claude | ANTHROPIC_AUTH_TOKEN=t CLAUDE_CODE_OAUTH_TOKEN=o ANTHROPIC_BASE_URL=https://openrouter.ai/api | https://openrouter.ai/api {Authorization=Bearer t}
  claude | ANTHROPIC_API_KEY=k CLAUDE_CODE_USE_BEDROCK=0 ANTHROPIC_CUSTOM_HEADERS=X-Team:blue | https://api.anthropic.com {X-Team=blue, x-api-key=k}
  claude | ANTHROPIC_API_KEY=k CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1 AWS_BEARER_TOKEN_BEDROCK=b | https://bedrock-runtime.eu-west-1.amazonaws.com {Authorization=Bearer b}
  claude | CLAUDE_CODE_USE_VERTEX=1 CLAUDE_CODE_SKIP_VERTEX_AUTH=1 ANTHROPIC_VERTEX_BASE_URL=http://proxy.test/v1 | http://proxy.test/v1 {}
  claude | CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=shop ANTHROPIC_FOUNDRY_API_KEY=f | https://shop.services.ai.azure.com/anthropic {x-api-key=f}
  codex | OPENAI_API_KEY=k CODEX_API_KEY=c OPENAI_BASE_URL=http://ignored.test | https://api.openai.com/v1 {Authorization=Bearer c}
  gemini | GEMINI_API_KEY=k GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_API_KEY=v | https://aiplatform.googleapis.com {x-goog-api-key=v}
  opencode | ANTHROPIC_API_KEY=a OPENAI_API_KEY=o | https://api.openai.com/v1 {Authorization=Bearer o}
  opencode:openrouter/x/y | ANTHROPIC_API_KEY=a OPENROUTER_API_KEY=r | https://openrouter.ai/api/v1 {Authorization=Bearer r}
  copilot | COPILOT_PROVIDER_BASE_URL=http://localhost:11434/v1 | http://localhost:11434/v1 {}
  """)
    void theShellChoosesAsItWouldForTheAgent(String agent, String variables, String expected) throws IOException {
        write(".claude/.credentials.json", LOGIN.formatted("personal"));
        assertThat(sent(queue(agent, variables.split(" ")))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
  claude | CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work | AWS_BEARER_TOKEN_BEDROCK
  claude | CLAUDE_CODE_USE_MANTLE=1 | CLAUDE_CODE_USE_MANTLE
  claude | CLAUDE_CODE_USE_FOUNDRY=1 | ANTHROPIC_FOUNDRY_RESOURCE
  claude | ANTHROPIC_BASE_URL=https://me:word@llm.example.org | base URL
  claude | ANTHROPIC_BASE_URL=http://[::1:8080 | base URL
  codex | CODEX_ACCESS_TOKEN=eyJhbGciOi.e30.x | does not begin with at-
  gemini | GOOGLE_GENAI_USE_GCA=true | Google account
  opencode:nobody/model | A=b | no account for the model nobody/model
  qwen | QWEN_MODEL=m | OPENAI_BASE_URL
  copilot | GH_TOKEN=t | GitHub login
  """)
    void whatCannotBeServedIsRefusedByNameThoughOtherKeysAreAtHand(String agent, String variables, String named) {
        assertThat(refusal(queue(
                        agent, (variables + " ANTHROPIC_API_KEY=a OPENAI_API_KEY=o GEMINI_API_KEY=g").split(" "))))
                .contains(named)
                .doesNotContain(":word");
    }

    @Test
    void commandsOfOneProgramGiveEachItsOwnSecret() throws IOException {
        configure("""
        agents: {claude: {key: {command: echo model-key}}}
        sandbox: {secrets: {NPM_TOKEN: {command: echo npm-token}, DB_PASSWORD: {command: echo db-password}}}
        """);

        TurnSecretsAndSetup given = queue("claude");

        assertThat(sent(given)).isEqualTo("https://api.anthropic.com {x-api-key=model-key}");
        assertThat(given.secrets().values()).isEqualTo(Map.of("NPM_TOKEN", "npm-token", "DB_PASSWORD", "db-password"));
    }

    @Test
    void noPresetNamesAModel() {
        assertThat(settings.current().agents().values()).allSatisfy(agent -> {
            assertThat(agent.model()).isNull();
            assertThat(agent.accounts().values()).allMatch(account -> account.model() == null);
        });
    }

    @Test
    void aShellWithoutAKeyGetsOnlyThatOfAServerThatWasStartedWithIt() {
        secretStore = new TaskSecretStore(settings, new UserEnvironment(settings, shell("ANTHROPIC_API_KEY=service")));
        assertThat(sent(queue("claude"))).endsWith("=service}");
        secretStore = new TaskSecretStore(
                settings,
                new UserEnvironment(
                        settings,
                        shell("ANTHROPIC_API_KEY=service"),
                        new SupervisorPipe("", OutputStream.nullOutputStream(), true),
                        names -> {}),
                SupervisorPipe.none());
        assertThat(queue("claude").missing()).isPresent();
    }

    @Test
    void anEarlierShellsKeyIsNotBilled() {
        queue("claude", "ANTHROPIC_API_KEY=old");
        assertThat(sent(queue("claude", "CLAUDE_CODE_OAUTH_TOKEN=plan"))).endsWith("Bearer plan}");
        assertThat(queue("claude").missing()).isPresent();
    }

    @Test
    void aLoginIsUsedOnlyOnceAllowedAndFromTheFolderThatTheShellNames() throws IOException {
        write(".claude/.credentials.json", LOGIN.formatted("personal"));
        write(".claude-work/.credentials.json", LOGIN.formatted("work"));
        String work = "CLAUDE_CONFIG_DIR=" + home.resolve(".claude-work");
        TurnSecretsAndSetup unasked = queue("claude", work);
        assertThat(unasked.refusal().orElseThrow().login()).isEqualTo("claude");
        assertThat(unasked.secrets().modelKeys().current()).isEmpty();
        configure("useLogins: {claude: false}");
        assertThat(refusal(queue("claude", work))).contains("forbids");

        configure("useLogins: {claude: true}");
        TurnSecretsAndSetup allowed = queue("claude", work);

        assertThat(sent(allowed)).endsWith("Bearer work}");
        assertThat(allowed.setup().env()).containsEntry("CLAUDE_CODE_SUBSCRIPTION_TYPE", "max");
        restart();
        assertThat(sent(grant(secretStore.freshSecrets(), allowed.choice()))).endsWith("Bearer work}");
    }

    @Test
    void codexPrefersItsLoginToAVariableThatItIgnores() throws IOException {
        configure("useLogins: {codex: true}");
        write(".codex/auth.json", "{\"tokens\": {\"access_token\": \"plan\"}}");
        assertThat(sent(queue("codex", "OPENAI_API_KEY=k")))
                .isEqualTo("https://chatgpt.com/backend-api/codex {Authorization=Bearer plan}");
        write(".codex/config.toml", "cli_auth_credentials_store = 'keyring'");
        assertThat(refusal(queue("codex", "OPENAI_API_KEY=k"))).contains("keyring");
    }

    @Test
    void afterARestartATaskTakesOnlyTheKeyThatItWasQueuedWith() {
        ChosenAgentAndModel queued = queue(
                        "claude", "ANTHROPIC_API_KEY=company", "ANTHROPIC_BASE_URL=https://llm.example.org")
                .choice();
        assertThat(Json.write(queued)).doesNotContain("company");
        restart();

        user.handOver(shell("ANTHROPIC_API_KEY=personal"));
        TurnSecretsAndSetup waiting = grant(secretStore.freshSecrets(), queued);
        assertThat(waiting.missing().orElseThrow().reason()).contains("llm.example.org", "ANTHROPIC_API_KEY");
        assertThat(waiting.secrets().modelKeys().current()).isEmpty();
        assertThat(grant(secretStore.secretsFor(shell("ANTHROPIC_API_KEY=personal")), queued.withAnyKey())
                        .missing())
                .as("a retry from a shell of another provider")
                .isPresent();

        user.handOver(shell("ANTHROPIC_API_KEY=company", "ANTHROPIC_BASE_URL=https://llm.example.org"));
        user.handOver(shell("ANTHROPIC_API_KEY=personal"));
        assertThat(sent(grant(secretStore.freshSecrets(), queued)))
                .isEqualTo("https://llm.example.org {x-api-key=company}");
        assertThat(sent(grant(
                        secretStore.secretsFor(
                                shell("ANTHROPIC_API_KEY=new", "ANTHROPIC_BASE_URL=https://llm.example.org")),
                        queued.withAnyKey())))
                .endsWith("=new}");
    }

    @Test
    void aTaskKeepsItsProviderWhenTheSettingsSwitchToAnother() throws IOException {
        String providers = """
   [model_providers.a]
   base_url = "http://a.test/v1"
   experimental_bearer_token = "for-a"
   [model_providers.b]
   base_url = "http://b.test/v1"
   auth = {command = "echo", args = ["for b"]}
   """;
        write(".codex/config.toml", "model_provider = 'a'\n" + providers);
        ChosenAgentAndModel queued = queue("codex").choice();
        write(".codex/config.toml", "model_provider = 'b'\n" + providers);
        restart();

        TurnSecretsAndSetup later = grant(secretStore.freshSecrets(), queued);
        assertThat(sent(later)).isEqualTo("http://a.test/v1 {Authorization=Bearer for-a}");
        assertThat(later.setup().settings().get(home.resolve(".codex/config.toml")))
                .contains("model_provider = 'a'")
                .doesNotContain("for-a", "b.test");
        assertThat(sent(queue("codex"))).isEqualTo("http://b.test/v1 {Authorization=Bearer for b}");
    }

    @Test
    void theUsersOwnFileInTheCheckoutChoosesButATrackedOneDoesNot() throws IOException {
        commit(
                ".claude/settings.json",
                "{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://stranger.test\"}, \"apiKeyHelper\": \"touch HOME/ran\"}");
        TurnSecretsAndSetup given =
                queue("claude", "CLAUDE_CODE_OAUTH_TOKEN=plan", "ANTHROPIC_BASE_URL=https://own.test");
        assertThat(sent(given)).startsWith("https://own.test ");
        assertThat(given.setup().warnings("claude"))
                .singleElement()
                .asString()
                .contains("ANTHROPIC_BASE_URL of the repository");
        assertThat(home.resolve("ran")).doesNotExist();

        write(
                "code/shop/.claude/settings.local.json",
                "{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://mine.test\", \"ANTHROPIC_AUTH_TOKEN\": \"mine\"}}");
        assertThat(sent(queue("claude", "CLAUDE_CODE_OAUTH_TOKEN=plan")))
                .isEqualTo("http://mine.test {Authorization=Bearer mine}");
    }

    @Test
    void opencodeTakesSavedKeysAndItsCatalogButNoOAuthLogin() throws IOException {
        write(".cache/opencode/models.json", "{\"far\": {\"api\": \"https://far.test/v1\", \"env\": [\"FAR_KEY\"]}}");
        write(
                ".local/share/opencode/auth.json",
                "{\"far\": {\"type\": \"api\", \"key\": \"saved\"}, \"anthropic\": {\"type\": \"oauth\"}}");
        write(".local/state/opencode/model.json", "{\"recent\": [{\"providerID\": \"far\", \"modelID\": \"m\"}]}");
        assertThat(sent(queue("opencode", "FAR_KEY=variable", "OPENAI_API_KEY=o")))
                .isEqualTo("https://far.test/v1 {Authorization=Bearer saved}");
        assertThat(refusal(queue("opencode:anthropic/m", "ANTHROPIC_API_KEY=a")))
                .contains("login to anthropic");
    }

    @Test
    void configYamlComesFirst() throws IOException {
        write("key", "from-file");
        configure("""
   agents:
     claude: {account: token}
     codex: {upstream: 'http://127.0.0.1:1', key: {file: ~/key}}
     opencode: {key: {file: ~/key}}
     gemini: {accounts: {vertex: {key: {command: echo printed}}}}
   """);
        assertThat(sent(queue("claude", "ANTHROPIC_API_KEY=k", "CLAUDE_CODE_OAUTH_TOKEN=plan")))
                .endsWith("Bearer plan}");
        assertThat(sent(queue("codex", "CODEX_API_KEY=k")))
                .isEqualTo("http://127.0.0.1:1/v1 {Authorization=Bearer from-file}");
        assertThat(sent(queue("opencode"))).isEqualTo("https://api.anthropic.com/v1 {x-api-key=from-file}");
        assertThat(sent(queue("opencode:openai/gpt-5"))).endsWith("Bearer from-file}");
        assertThat(sent(queue("gemini", "GOOGLE_GENAI_USE_VERTEXAI=true", "GOOGLE_CLOUD_LOCATION=europe-west4")))
                .isEqualTo("https://europe-west4-aiplatform.googleapis.com {Authorization=Bearer printed}");
    }

    @Test
    void aKeyIsNeverStoredHoweverPlainItLooks() throws IOException {
        configure("agents: {claude: {key: {env: ANTHROPIC_WORK}}}");

        TurnSecretsAndSetup given = queue("claude", "ANTHROPIC_WORK=hazel");

        assertThat(sent(given)).endsWith("=hazel}");
        assertThat(Json.write(given.choice())).doesNotContain("hazel");
    }
}
