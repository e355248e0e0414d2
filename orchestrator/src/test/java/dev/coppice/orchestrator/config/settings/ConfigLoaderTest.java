package dev.coppice.orchestrator.config.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.worker.spec.GatewaySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigLoaderTest {
    @TempDir
    Path folder;

    private ConfigLoader load(String yaml) throws IOException {
        Files.writeString(
                folder.resolve("config.yaml"), yaml.replace("\\n", "\n").replace("\\t", "\t"));
        return new ConfigLoader(new CoppiceFolders(folder, folder, folder));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileThatAnEditorIsSavingNeverReadsAsTheDefaults(boolean removes) throws Exception {
        ConfigLoader loader = load("dailyCost: 5");
        Path file = folder.resolve("config.yaml");
        if (removes) {
            Files.delete(file);
        } else {
            Files.writeString(file, "");
        }
        FutureTask<Config> reading = new FutureTask<>(loader::latest);
        Thread reader = new Thread(reading);
        reader.start();
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> reader.getState() == Thread.State.TIMED_WAITING || reading.isDone());

        Files.writeString(file, "dailyCost: 7");

        assertThat(reading.get().dailyCost()).isEqualTo(7);
    }

    @Test
    void aFileThatStaysEmptyGivesTheDefaults() throws IOException {
        ConfigLoader loader = load("dailyCost: 5");

        Files.writeString(folder.resolve("config.yaml"), "");

        assertThat(loader.latest().dailyCost()).isNull();
    }

    @Test
    void overridesABuiltInAgentKeyByKey() throws IOException {
        AgentDefinition claude =
                load("agents: {claude: {upstream: 'http://127.0.0.1:1', key: {file: ~/key}, env: {A: b}}}")
                        .current()
                        .definition("claude");

        assertThat(claude.upstream()).hasPort(1);
        assertThat(claude.key()).isEqualTo(new SecretSource(null, "~/key", null));
        assertThat(claude.env()).containsEntry("A", "b").containsKey("ANTHROPIC_BASE_URL");
        assertThat(claude.commandLine(folder, "sonnet", null, "s1", List.of()))
                .startsWith("claude", "-p")
                .endsWith("--model", "sonnet", "--resume", "s1");
    }

    @Test
    void anAgentsRoutesAddToAnAccountsWhichReplaceTheBuiltInOnes() throws IOException {
        Config config = load("""
        agents:
          claude: {routes: GET /v1/files, accounts: {token: {routes: []}}}
          own: {command: own, upstream: 'http://127.0.0.1:1'}
        """).current();

        Map<String, Account> claude = config.definition("claude").allAccounts();
        assertThat(claude.get("api").routes()).contains("POST {path}/v1/messages", "GET /v1/files");
        assertThat(claude.get("token").routes()).containsExactly("GET /v1/files");
        assertThat(config.definition("own").allAccounts().get("api").routes()).isEqualTo(GatewaySpec.DEFAULT_ROUTES);
        assertThatThrownBy(() -> load("agents:\n  claude: {routes: [/v1/files]}"))
                .hasMessageContainingAll("line 2", "'/v1/files' is not a route");
    }

    @Test
    void refusesAnAccountThatCouldNotWork() {
        Map.of(
                        "{account: logn}",
                        "login",
                        "{accounts: {mine: {key: {env: A}}}}",
                        "upstream is not",
                        "{accounts: {login: {login: {accessToken: token}}}}",
                        "JSON pointer",
                        "{accounts: {login: {login: {tokenUrl: nowhere}}}}",
                        "tokenUrl is not")
                .forEach((yaml, message) -> assertThatThrownBy(() -> load("agents: {claude: " + yaml + "}"))
                        .hasMessageContainingAll("line 1", message));
    }

    @Test
    void keepsScalarsAsWrittenAndResolvesAliases() throws IOException {
        Config config = load("""
                sandbox:
                  env: &shared {ANSWER: no, VERSION: 1.10, MODE: 0755}
                agents:
                  mine:
                    command: mine --say "two words"
                    env: {<<: *shared, MORE: true}
                notify:
                """).current();

        assertThat(config.definition("mine").env())
                .isEqualTo(Map.of("ANSWER", "no", "VERSION", "1.10", "MODE", "0755", "MORE", "true"));
        assertThat(config.definition("mine").command()).containsExactly("mine", "--say", "two words");
        assertThat(config.channels()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            port: 0\\nparalel: 2                          | line 2: paralel: unknown key; did you mean 'parallel'?
            port: 0\\nparallel: many                      | line 2: parallel: this is the wrong kind of value; write a whole number
            port: 0\\nparallel: 0                         | line 2: parallel is 0; give a number from 1 to 1000
            port: 0\\ngrace: 10                           | line 2: grace: '10' has no unit; write 10s, 10m or 10h
            sandbox:\\n  network: open                    | line 2: sandbox.network: this is the wrong kind of value; write one of: none, allowlist
            sandbox:\\n  limits: {memory: lots}           | line 2: sandbox.limits.memory: 'lots' is not a size
            sandbox:\\n  home:\\n    copy: [../other]      | line 2: sandbox.home: '../other' is not a part of your home
            sandbox:\\n  home:\\n    readOnly: ['~/']      | line 2: sandbox.home: '~/' is not a part of your home
            agents:\\n  claude:\\n    key: sk-made-up      | line 3: agents.claude.key: this is the wrong kind of value; write {env: NAME}
            agents:\\n  mine: {format: claude}            | line 2: agents.mine: the agent has no command
            port: 1\\nport: 2                             | line 2: port: the key is given twice
            sandbox:\\n\\tnetwork: none                    | (TAB) for indentation
            parallel: [1                                 | check the indentation, brackets and quotes
            just some words                              | line 1: this is the wrong kind of value; write keys with values
            """)
    void namesTheLineTheCauseAndTheFix(String yaml, String message) {
        assertThatThrownBy(() -> load(yaml))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith(folder.resolve("config.yaml").toString())
                .hasMessageContaining(message)
                .hasMessageNotContaining("sk-made-up");
    }

    @Test
    void refusesAliasesThatExplode() {
        String yaml = "a0: &a0 [x, x, x, x, x, x, x, x]\n"
                + IntStream.range(1, 12)
                        .mapToObj(i -> "a" + i + ": &a" + i + " [" + ("*a" + (i - 1) + ", ").repeat(8) + "]\n")
                        .collect(Collectors.joining());

        assertThatThrownBy(() -> load(yaml)).isInstanceOf(Refusal.class).hasMessageContaining("aliases");
    }

    @Test
    void goesOnWithTheLastGoodSettingsWhileTheFileIsBroken() throws IOException {
        ConfigLoader settings = load("parallel: 7");
        Files.writeString(folder.resolve("config.yaml"), "parallel: [");

        assertThat(settings.latest().parallel()).isEqualTo(7);
        assertThatThrownBy(settings::fresh).isInstanceOf(Refusal.class);
    }

    @ParameterizedTest
    @CsvSource({
        "90s, 90000",
        "1h30m, 5400000",
        "30 min, 1800000",
        "1.5h, 5400000",
        "' 2 Hours 5 s ', 7205000",
        "250ms, 250"
    })
    void readsDurations(String text, long millis) {
        assertThat(Durations.parse(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "soon", "-5m", "5 parsecs", "1h30", "1,5h", "999999999d"})
    void refusesOtherDurations(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("; ");
    }

    @Test
    void anErrorNamesAKeyAsItWasWritten() {
        assertThatThrownBy(() -> load("prices: {4o-mini: {input: -1, output: 1}}"))
                .hasMessageContaining(" prices.4o-mini.input is -1");
        assertThatThrownBy(() -> load("agents: {claude: {files: {~/a: {b: c}}}}"))
                .hasMessageContaining(" agents.claude.files.~/a: ");
    }
}
