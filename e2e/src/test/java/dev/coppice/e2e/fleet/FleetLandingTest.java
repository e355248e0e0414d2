package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Gate;
import dev.coppice.e2e.harness.Job;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Running;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FleetLandingTest {

    @Test
    void aConflictIsResolvedOnAWorkerAndTheCheckOfTheMergeCanBeCancelledThere() throws IOException {
        try (Rig rig = new Rig().configure("lostAfter: 40s", "")) {
            Gate gate = rig.addWorker("a", 1);
            Repository repository = rig.user.repository();
            repository.commit("secret.env", "key\n");
            String check = "if [ -e hold ]; then " + Gate.HOLD + "; fi";
            Job job = Job.queue(rig.user, "echo agent >README.md", "on", "pool", "check", check);
            job.output();
            repository.sh("git reset -q --hard HEAD~1; echo user >README.md; git commit -qam Mine");
            String merge = rig.user
                    .http("POST", "/tasks/" + job.id() + "/resolve", "")
                    .body()
                    .replaceFirst("(?s).*(git merge \\p{XDigit}+).*", "$1");
            rig.user.api(
                    "POST",
                    "/tasks/" + job.id() + "/reply",
                    Json.object("text", merge + "; echo both >README.md; git commit -qam Resolve"));
            job.attempt();
            String held = repository.commit("hold", "1\n");
            Running accepting = rig.user.start("accept", job.id());
            gate.await(1);

            rig.user.coppice("cancel", job.id()).ok();

            assertThat(accepting.finish().exits(1).err()).contains("cancelled");
            assertThat(gate.held()).isEmpty();
            assertThat(repository.git("rev-parse", "main")).isEqualTo(held);
            rig.user.coppice("accept", job.id(), "--no-check").ok();
            assertThat(repository.sh("cat README.md; ls")).isEqualTo("both\nREADME.md\nfinished.txt\nhold");
        }
    }
}
