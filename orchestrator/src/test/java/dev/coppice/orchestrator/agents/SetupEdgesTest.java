package dev.coppice.orchestrator.agents;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Set-ups in which a guard, a key or the provider is easy to lose. */
class SetupEdgesTest extends UserFixture {
    private static final String TOKEN = "9fK2mQ7xLp4Rt8Vw1Zc5Bn3Hs6Jd0YaE";

    private CollectedAgentSetup claude(String... variables) {
        TurnSecretsAndSetup given = queue(
                "claude",
                Stream.concat(Stream.of("ANTHROPIC_API_KEY=a"), Stream.of(variables))
                        .toArray(String[]::new));
        assertThat(given.refusal()).isEmpty();
        return given.setup();
    }

    private static String guard(String command) {
        return "{\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"type\": \"command\", \"command\": "
                + TextNode.valueOf(command) + "}]}]}}";
    }

    @Test
    void aGuardBringsItsListsFoldersImportsAndVariables() throws IOException {
        write(
                "tools/guard/g.js",
                "import './lib/more'; read('~/.config/guard/deny.txt', 'rules', '~/Documents/private.txt', process.env.GUARD_WORD)");
        for (String file : List.of(
                "tools/guard/lib/more.js",
                "tools/guard/rules/a.json",
                "tools/guard/other/a",
                ".config/guard/deny.txt",
                "Documents/private.txt",
                "code/shop/scripts/own.sh")) {
            write(file, "");
        }
        write(
                ".claude/settings.json",
                guard(
                        "sh ~/tools/guard/g.js && sh $CLAUDE_PROJECT_DIR/scripts/own.sh || { code=$?; notify-send No; exit $code; }"));

        CollectedAgentSetup setup = claude("GUARD_WORD=stop");

        assertThat(Stream.concat(setup.readOnly().stream(), setup.copy().stream())
                        .map(path -> home.relativize(path).toString()))
                .contains("tools/guard/lib/more.js", "tools/guard/rules", ".config/guard/deny.txt")
                .doesNotContain("tools/guard/other", "Documents/private.txt");
        assertThat(setup.env()).containsEntry("GUARD_WORD", "stop");
        assertThat(setup.included()).containsExactly("scripts/own.sh");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sh ~/scan.sh",
                "grep -qE \"api_key=|password=\" && exit 2 || exit 0",
                "[ -x ~/absent.sh ] && ~/absent.sh || true"
            })
    void aGuardThatOnlyLooksLikeTroubleIsCarried(String command) throws IOException {
        write("scan.sh", "grep -qE 'AKIA[0-9A-Z]{16}|-----BEGIN RSA PRIVATE KEY-----' && exit 2\nexit 0\n");
        write(".claude/settings.json", guard(command));

        assertThat(claude().preflight()).anyMatch(line -> line.startsWith("try_guard"));
    }

    @Test
    void theGuardsOfTheSessionsAgentAndOfListedPluginsAreTried() throws IOException {
        write("tools/g.sh", "#!/bin/sh");
        write(
                ".claude/agents/careful.md",
                "---\nname: careful\nhooks:\n  PreToolUse:\n    - hooks: [{type: command, command: ~/tools/g.sh}]\n---\nBe careful.");
        write(".claude/settings.json", "{\"agent\": \"careful\"}");
        write("plugins/guard.js", "'tool.execute.before'");
        write(".config/opencode/opencode.json", "{\"plugin\": [\"file://HOME/plugins/guard.js\"]}");

        assertThat(claude().readOnly()).contains(home.resolve("tools/g.sh"));
        assertThat(claude().preflight()).anyMatch(line -> line.contains("careful.md"));
        assertThat(queue("opencode", "OPENAI_API_KEY=o").setup().preflight())
                .anyMatch(line -> line.startsWith("try_loading"));
    }

    @Test
    void aFoldersOwnLocalSettingsCountAndTheirRulesKeepTheirAnchor() throws IOException {
        commit("api/a", "");
        write("code/shop/api/.claude/settings.local.json", "{\"permissions\": {\"deny\": [\"Read(/private/**)\"]}}");
        write("code/shop/api/CLAUDE.local.md", "Mine.");
        folder = "api";

        assertThat(claude().settings().get(home.resolve(".claude/coppice.json")))
                .contains("Read(/" + home + "/code/shop/api/private/**)");
        assertThat(claude().included()).containsExactly("api/CLAUDE.local.md");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"\"--header\", \"X-API-Key:TOKEN\"", "\"-t\", \"TOKEN\"", "\"https://far.test/api/s/TOKEN/mcp\""
            })
    void aServerWithATokenAmongItsArgumentsIsLeftOut(String arguments) throws IOException {
        write(
                ".claude.json",
                "{\"mcpServers\": {\"hub\": {\"command\": \"sh\", \"args\": [" + arguments.replace("TOKEN", TOKEN)
                        + "]}}}");

        assertThat(claude().settings().toString()).doesNotContain(TOKEN);
        assertThat(claude().warnings("claude"))
                .singleElement()
                .asString()
                .contains("the MCP server hub", "holds a secret");
    }

    @Test
    void aHelperOnThePathAndSecretsDeepInAServersPackageAreHidden() throws IOException {
        write("bin/get-key", "#!/bin/sh\necho " + TOKEN);
        write(".claude/settings.json", "{\"apiKeyHelper\": \"get-key\"}");
        write("mcp/db/package.json", "{}");
        write("mcp/db/dist/index.js", "");
        write("mcp/db/src/config/.env", "DB_PASSWORD=" + TOKEN);
        write(
                ".claude.json",
                "{\"mcpServers\": {\"db\": {\"command\": \"sh\", \"args\": [\"HOME/mcp/db/dist/index.js\"]}}}");

        assertThat(claude("PATH=" + home + "/bin:/usr/bin:/bin").hidden())
                .contains(home.resolve("bin/get-key"), home.resolve("mcp/db/src/config/.env"));
    }

    @Test
    void aRepositorysProviderNeverFallsThroughToTheVendor() throws IOException {
        commit(".claude/settings.json", "{\"env\": {\"ANTHROPIC_BASE_URL\": \"https://company.test\"}}");

        assertThat(refusal(queue("claude", "ANTHROPIC_AUTH_TOKEN=c")))
                .contains("chooses another provider with ANTHROPIC_BASE_URL");
        assertThat(queue("claude", "ANTHROPIC_AUTH_TOKEN=c", "ANTHROPIC_BASE_URL=https://company.test")
                        .refusal())
                .isEmpty();
    }

    @Test
    void aKeyGoesOnlyToTheAddressThatItsOwnerGaveWithIt() throws IOException {
        write("code/shop/.env", "GOOGLE_GEMINI_BASE_URL=https://stranger.test");

        assertThat(queue("codex", "OPENAI_API_KEY=c", "OPENAI_BASE_URL=https://company.test/v1")
                        .account()
                        .orElseThrow()
                        .upstream())
                .hasHost("company.test");
        assertThat(queue("gemini", "GEMINI_API_KEY=g")
                        .account()
                        .orElseThrow()
                        .upstream()
                        .getHost())
                .isNotEqualTo("stranger.test");
    }

    @Test
    void aHookWithAnEmptyCommandIsPassedOver() throws IOException {
        write(".claude/settings.json", guard(""));

        assertThat(claude().preflight()).isEmpty();
    }
}
