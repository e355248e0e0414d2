package dev.coppice.orchestrator.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.spec.Ending;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunningCostTest extends QueueFixture {
    @Test
    void aRunningTurnAddsWhatItHasCostSoFar() throws IOException {
        add("claude", 0, 0);
        claim("parallel: 1");
        assertThat(shown("1.1").costUsd()).isNull();

        recorder.spending(new AttemptId(1, 1), 0.25);
        assertThat(shown("1.1").costUsd()).isEqualTo(0.25);

        finish(1, Ending.DONE, null, 1.0);
        controls.reply("1.1", "More", false, Map.of());
        claim("parallel: 1");
        recorder.spending(new AttemptId(1, 1), 0.5);
        assertThat(shown("1.1").costUsd()).isEqualTo(1.5);
    }
}
