package dev.coppice.e2e.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Copies of a large setup that are made in advance. One is known by its inode, which a rename keeps. */
class SpareSetupTest {
    private static final String SETTINGS = """
            setupInputs: [lock]
            setup: |
              mkdir deps; head -c 1M /dev/urandom >deps/big; cksum deps/big >~/sum; git config shop.mode test
            """;

    private static final String USE = """
            cksum deps/big | cmp - ~/sum; test "$(git config shop.mode)" = test
            echo "inode=$(stat -c %i deps/big)."; echo spoiled | tee deps/big >~/sum
            """;

    @AutoClose
    final Installation user = new Installation().configure("warmTrees: 2");

    private final Repository repository = user.repository();

    private List<String> awaitSpares() {
        String find = "find attempts/setups -path '*/ready/*/big' -printf 'inode=%i.\\n' || :";
        return Waiting.eventually()
                .until(
                        () -> repository
                                .sh("cd '" + user.data() + "'; " + find)
                                .lines()
                                .toList(),
                        found -> found.size() == 2);
    }

    private void setUpOnce(String settings) {
        repository.commit(".gitignore", "deps\n");
        repository.commit("lock", "1\n");
        repository.write(".coppice.yaml", settings);
        repository.done(USE + "touch work");
    }

    private String log(JsonNode attempt) {
        return user.log(attempt.path("id").asText());
    }

    @Test
    void aShellAndACheckGetOneThatNoOtherHasWrittenTo() {
        setUpOnce(SETTINGS);

        List<String> spares = awaitSpares();
        assertThat(user.coppice("shell", "--", "bash", "-ec", USE).ok().out())
                .containsAnyOf(spares.get(0), spares.get(1));

        String id = repository.submit("set -e\n" + USE + "touch work\n" + ScriptPause.HOLD, "check", "set -e\n" + USE);
        ScriptPause pause = new ScriptPause(user);
        pause.await(1);
        spares = awaitSpares();
        pause.release(1);

        assertThat(user.awaitEnd(id).at("/attempts/0/state").asText()).isEqualTo("done");
        assertThat(user.log(id)).contains("── setup: mkdir deps", "Reused");
        assertThat(user.log(id).split("── check")[1]).containsAnyOf(spares.get(0), spares.get(1));
    }

    @Test
    void whatSetupMadeIsNeverTakenForTheAgentsWork() {
        setUpOnce(SETTINGS);
        for (String ignored : List.of("deps\n#\n", "nothing\n")) {
            repository.commit(".gitignore", ignored);
            for (int time = 0; time < 2; time++) {
                List<String> spares = awaitSpares();
                JsonNode attempt =
                        repository.done("stat -c inode=%i. deps/big; test -f .git/after-setup/config; touch work");
                assertThat(log(attempt)).containsAnyOf(spares.get(0), spares.get(1));
                assertThat(repository.changed(attempt)).containsExactly("work");
            }
        }
    }

    @Test
    void aTrackedFileThatSetupWroteUnseenIsStillRestored() {
        setUpOnce(SETTINGS + "  echo made >later\n");
        awaitSpares();
        repository.commit("later", "committed\n");

        JsonNode attempt = repository.done(USE + "cp later seen");

        assertThat(repository.read(attempt, "seen")).isEqualTo("committed");
        assertThat(attempt.path("warnings").toString()).contains("the tracked later is undone");
    }
}
