package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a worker shows a task of the repository, and what it keeps afterwards. */
class MirrorTest {
    private static FleetFixture fleet;
    private static Installation user;
    private static WorkerMachine worker;

    @BeforeAll
    static void start() throws IOException {
        fleet = new FleetFixture().configure("lostAfter: 40s", "");
        user = fleet.user;
        worker = fleet.machine("a", 2);
        worker.start().awaitReady();
    }

    @AfterAll
    static void stop() throws IOException {
        fleet.close();
    }

    private static JsonNode ended(String id) {
        return user.awaitEnd(id).at("/attempts/0");
    }

    @Test
    void aWorkerShowsATaskOnlyWhatItIsGivenAndKeepsNoMirrorOfDeliveredWork() {
        Repository own = user.emptyRepository("given");
        own.commit("file", "first\n");
        own.sh("git branch release; git update-ref refs/remotes/origin/main HEAD");
        own.commit("secret", "canary amended\n");
        String id = own.done("echo canary result >result", "on", "a").path("id").asText();
        user.api("POST", "/tasks/" + id + "/reply", Json.object("text", "touch more"));
        assertThat(own.changed(ended(id))).containsExactly("more", "result");
        own.sh("git rm -q secret; git commit -q --amend --allow-empty -m mended; git switch -qc topic");

        JsonNode later = own.done("""
                git cat-file --batch-all-objects --batch | grep -ac canary >seen || :
                git for-each-ref --format='%(refname:short)' | grep -v ^coppice >>seen""", "on", "a");

        assertThat(own.read(later, "seen")).isEqualTo("0\nmain\ntopic\norigin/main");
        for (String task : List.of(id, later.path("id").asText())) {
            String prefix = task.replaceFirst("\\..*", "") + ".";
            Waiting.eventually()
                    .until(() -> worker.user
                            .repository()
                            .sh("ls $COPPICE_HOME/worker/attempts/*/attempts/mirrors")
                            .lines()
                            .noneMatch(mirror -> mirror.startsWith(prefix)));
        }
    }

    @Test
    void aWorkerKnowsWhichFiltersAreRequired() {
        Repository own = user.emptyRepository("filtered");
        own.commit(".gitattributes", "*.conf filter=scramble\n");
        own.git("config", "filter.scramble.required", "true");

        JsonNode attempt = ended(own.submit("echo 1 >other; echo clear >a.conf", "on", "a"));

        assertThat(attempt.path("reason").asText()).contains("lacks the agent's changes to a.conf");
        assertThat(own.changed(attempt)).containsExactly("other");
    }

    @Test
    void aResultThatTheOrchestratorCannotStoreStaysInTheWorkersMirror() {
        Repository own = user.emptyRepository("blocked");
        own.commit("file", "first\n");
        String id = own.submit("echo kept >file; " + ScriptPause.HOLD, "on", "a");
        worker.pause().await(1);
        own.git("branch", "coppice");
        worker.pause().release(1);

        assertThat(ended(id).path("reason").asText()).contains("stays on the worker");
        String data = "cd $COPPICE_HOME/worker/attempts/*; ";
        Waiting.eventually()
                .until(() -> worker.user
                        .repository()
                        .sh(data + "ls store/jobs/" + id + ".1-*")
                        .contains("settled"));
        assertThat(worker.user
                        .repository()
                        .sh(data + "cd attempts/mirrors/" + id + ".1-*; git show refs/coppice/results/${PWD##*/}:file"))
                .isEqualTo("kept");
    }
}
