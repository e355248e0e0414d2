package dev.coppice.orchestrator.cli.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the generated files to the real shells, man and systemd. */
class ReleaseFileGeneratorTest {
    private static final Map<String, String> COMPLETE = Map.of(
            "bash", """
                    source share/bash-completion/completions/coppice
                    read -ra COMP_WORDS <<<"${LINE//=/ = }"
                    [[ $LINE == *' ' ]] && COMP_WORDS+=('')
                    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                    _coppice
                    echo "${COMPREPLY[@]}"
                    """,
            "fish", "source share/fish/vendor_completions.d/coppice.fish; complete -C $LINE | cut -f1",
            // zsh completes only in a terminal. The ^A and the echo print the line as Tab left it.
            "zsh", """
                    zmodload zsh/zpty
                    zpty shell zsh -f -i
                    zpty -w shell 'bindkey -e; fpath=($PWD/share/zsh/site-functions $fpath); autoload compinit; compinit -u; echo RE""ADY'
                    zpty -r shell seen '*READY*'
                    zpty -w shell "$LINE"$'\\t\\C-aecho BE""GIN \\C-e E""ND'
                    zpty -r shell seen '*BEGIN*END*'
                    echo ${${seen##*BEGIN}%END*}
                    zpty -d shell
                    """);

    @TempDir
    static Path folder;

    @BeforeAll
    static void write() throws IOException {
        ReleaseFileGenerator.main(new String[] {folder.resolve("share").toString(), "1.2.3"});
    }

    private static String run(String shell, String script, String line) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("timeout", "120", shell, "-c", script)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().keySet().retainAll(Set.of("PATH", "LC_ALL"));
        builder.environment().putAll(Map.of("HOME", folder.toString(), "LINE", line, "TERM", "dumb"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor())
                .as("%s, which bin/test installs, said: %s", shell, output)
                .isZero();
        return output.strip();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bash", "zsh", "fish"})
    void completesCommandsActionsOptionsAndValues(String shell) throws IOException, InterruptedException {
        for (Map.Entry<String, String> each : Map.of(
                        "doc", "doctor",
                        "service ins", "install",
                        "run --bud", "--budget",
                        "add --network allo", "allowlist",
                        "shell --network=pub", "public",
                        "schedule add --cro", "--cron")
                .entrySet()) {
            assertThat(run(shell, COMPLETE.get(shell), "coppice " + each.getKey()))
                    .as(each.getKey())
                    .hasLineCount(1)
                    .containsPattern("(^|[ =])" + each.getValue() + "=?$");
        }
    }

    @Test
    void manShowsEveryOptionWithoutAWarning() throws IOException, InterruptedException {
        assertThat(run("bash", "zcat share/man/man1/* | groff -man -ww -z -Tutf8", ""))
                .isEmpty();
        assertThat(run("bash", "MANWIDTH=200 man -M share/man coppice", ""))
                .contains("coppice-schedule-add(1)", "Coppice 1.2.3");
        assertThat(run("bash", "MANWIDTH=200 man -M share/man coppice-improve", ""))
                .contains("coppice improve [OPTIONS] [PROMPT]", "--min-gain GAIN", "1% or 0.5", "-h, --help");
    }

    @Test
    void systemdAcceptsTheUnit() throws IOException, InterruptedException {
        assertThat(run(
                        "bash",
                        "XDG_RUNTIME_DIR=$PWD systemd-analyze --user verify share/systemd/user/coppice.service",
                        ""))
                .doesNotContain("coppice.service");
    }
}
