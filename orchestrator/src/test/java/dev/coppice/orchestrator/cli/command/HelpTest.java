package dev.coppice.orchestrator.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.cli.client.ServerVersionCheck;
import dev.coppice.orchestrator.error.Refusal;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HelpTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            rnu x                    | 'rnu' is not a command; did you mean 'run'?
            help templ               | did you mean 'templates'?
            --verison                | did you mean '--version'?
            version                  | did you mean '--version'?
            frobnicate               | use one of: accept, add,
            add --budgte 1m x        | unknown option '--budgte'; did you mean '--budget'?
            add --maxcost=2 x        | did you mean '--max-cost'?
            add -agent shell x       | did you mean '--agent'?
            add --prompt x           | did you mean '--prompt-file'?
            add -x                   | put -- before text that begins with a dash
            schedule add --corn x    | did you mean '--cron'?
            service instal           | did you mean 'install'?
            notify                   | use `coppice notify test` or `coppice notify failures`
            """)
    void aSlipGetsTheNearestName(String line, String message) {
        assertThatThrownBy(() -> InProcessCli.coppice(line.split(" ")))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(message);
    }

    @Test
    void optionsThatBelongTogetherStandTogether() throws IOException {
        assertThat(InProcessCli.coppice("add", "--help"))
                .containsSubsequence(
                        "[PROMPT]  ",
                        "--prompt-file",
                        "--from",
                        "--template",
                        "--agent",
                        "-n=",
                        "--repo",
                        "--setup",
                        "--check",
                        "--repair",
                        "--budget",
                        "--max-cost",
                        "--profile",
                        "--network",
                        "--priority",
                        "--json",
                        "--help");
        assertThat(InProcessCli.coppice("help", "schedule", "add"))
                .containsSubsequence("--cron=", "--metric", "--prompt-file");
    }

    @ParameterizedTest
    @CsvSource({
        "0.1.0, 0.2.0, true",
        "0.9.0, 0.10.0, true",
        "1.0.0-rc1, 1.0.0, true",
        "0.1.0, 0.1.0, false",
        "0.2.0, 0.1.0, false",
        "0.1.0, (unpackaged), false"
    })
    void onlyAnOlderServerIsRefused(String server, String command, boolean older) {
        assertThat(ServerVersionCheck.isOlder(server, command)).isEqualTo(older);
    }
}
