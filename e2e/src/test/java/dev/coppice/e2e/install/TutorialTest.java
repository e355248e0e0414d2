package dev.coppice.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Types the manual's commands as they stand, as an ordinary user with default folders and the real Claude Code. */
class TutorialTest {
    private static final String AGENT = """
            case $COPPICE_ATTEMPT in
              2.*) echo 'w=${1,,}; read -ra w <<<"${w//[^a-z0-9]/ }"; IFS=-; echo "${w[*]}"' >slug.sh ;;
              *) echo "$COPPICE_ATTEMPT" >"work-${COPPICE_ATTEMPT%.*}" ;;
            esac
            """;

    @AutoClose
    final ScriptedModel model = new ScriptedModel(AGENT);

    @AutoClose
    final Installation user = new Installation(Account.ORDINARY).installClaude();

    /** The page's shell blocks, cut before each `coppice`. */
    private static List<String> commands(String page) throws IOException {
        return Pattern.compile("(?ms)^```sh\n(.*?)^```")
                .matcher(Files.readString(Product.checkout().resolve(page)))
                .results()
                .flatMap(block -> Stream.of(block.group(1).split("(?m)^(?=coppice )")))
                .toList();
    }

    /** Each piece has its own time limit, and begins in the folder where the last one ended. */
    private void type(List<String> pieces, Path start) {
        Path folder = start;
        for (String piece : pieces) {
            user.start(folder, new byte[0], List.of("bash", "-ec", piece + "pwd >~/folder"))
                    .finish()
                    .ok();
            folder = Path.of(read("folder").strip());
        }
    }

    private String read(String file) {
        return user.exec("cat", user.home().resolve(file).toString()).out();
    }

    @Test
    void theTutorialGoesFromInstallToAMorningWithEverythingLanded() throws IOException {
        user.export("COPPICE_HOME", null)
                .export("ANTHROPIC_API_KEY", "sk-ant-made-up-7f3a9c1e55")
                .export("ANTHROPIC_BASE_URL", model.origin());
        // Other tests run beside this one, so it leaves the default port alone.
        user.write(user.home().resolve(".config/coppice/config.yaml"), "port: 0\n");
        user.write(user.home().resolve(".local/bin/notify-send"), "#!/bin/sh\necho \"$@\" >>\"$HOME/notices\"\n");

        type(
                commands("docs/tutorial.md"),
                Product.launcher().toRealPath().getParent().getParent());

        String project = user.home().resolve("slug").toString();
        assertThat(user.exec("git", "-C", project, "ls-tree", "--name-only", "HEAD")
                        .ok()
                        .out()
                        .lines())
                .contains("work-3", "work-4", "work-5");
        assertThat(read("slug/work-4")).isEqualTo("4.1\n");
        assertThat(user.exec("git", "-C", project, "branch", "--list", "coppice/*")
                        .ok()
                        .out())
                .isEmpty();
        Waiting.eventually().untilAsserted(() -> assertThat(read("notices")).contains("The queue is empty"));
    }

    @Test
    void aBackupBringsBackTasksLogsAndReplies() throws IOException {
        user.export("COPPICE_HOME", null);
        user.write(user.home().resolve(".config/coppice/config.yaml"), "port: 0\n");
        user.exec(
                        "ln",
                        "-s",
                        Product.launcher().toString(),
                        user.home().resolve(".local/bin").toString())
                .ok();
        user.coppice("run", "--agent", "shell", "echo first | tee note").ok();

        type(commands("docs/data.md"), user.home());
        type(
                List.of("mv coppice lost; mkdir coppice; tar -xf ~/coppice-backup.tar.gz -C coppice\n"),
                user.home().resolve(".local/share"));

        assertThat(user.coppice("log", "1").ok().out()).contains("first");
        user.coppice("reply", "1", "echo second >>note").ok();
        user.coppice("wait", "1").ok();
        assertThat(user.coppice("diff", "1").ok().out()).contains("+first\n+second");
    }
}
