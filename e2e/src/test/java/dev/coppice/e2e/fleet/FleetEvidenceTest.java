package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.evidence.Sample;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FleetEvidenceTest {
    @Test
    void aWorkerGathersTheEvidenceAndReviewsEvenIfTheServerIsKilledMidway() throws IOException {
        try (FleetFixture fleet =
                new FleetFixture().configure("lostAfter: 40s", "agents: {judge: {command: [sh, -c, 'exit 1']}}")) {
            WorkerMachine machine = fleet.machine("a", 2);
            String judge =
                    "git show $(sed -n 's/^Candidate A: //p') >/dev/null && echo '{\"choice\": null, \"reason\": \"Read.\"}'";
            machine.user.configure(
                    "agents: " + Json.object("judge", Json.object("command", List.of("sh", "-c", judge))));
            ScriptPause pause = machine.start().awaitReady().pause();
            Sample sample = Sample.PYTHON;
            Repository repository = sample.create(fleet.user, "a - b");
            String check = "if [ -e hold -a -e test_sum.py ]; then " + ScriptPause.HOLD + "; fi; " + sample.check;
            String id = Sample.race(
                    repository,
                    List.of("touch hold; rm test_sum.py", sample.code("a + b")),
                    "on",
                    "pool",
                    "check",
                    check,
                    "review",
                    "judge");
            List<ProcessHandle> first = pause.await(1);

            fleet.user.killServer();
            fleet.user.server();
            Waiting.eventually().until(() -> !Processes.runs(first.get(0).pid()));
            pause.release(1);
            pause.release(1);

            assertThat(Sample.ranks(fleet.user, id)).containsExactly("2", "1");
            JsonNode task = fleet.user.task(id);
            assertThat(Sample.outcomes(task.at("/attempts/0")))
                    .as("%s", task)
                    .containsExactly("failed", "failed", "passed");
            assertThat(task.at("/rank/reviewer/reason").asText()).isEqualTo("Read.");
        }
    }
}
