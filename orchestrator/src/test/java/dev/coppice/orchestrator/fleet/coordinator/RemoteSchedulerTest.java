package dev.coppice.orchestrator.fleet.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.Ending;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RemoteSchedulerTest extends QueueFixture {
    private RemoteScheduler remote;
    private RemoteTurnRecorder remoteTurns;

    @BeforeEach
    void queueOneForAPool() {
        remote = new RemoteScheduler(store, admission, turns);
        remoteTurns = new RemoteTurnRecorder(store, recorder);
        add("claude", 0, Map.of("on", "vm"));
    }

    private List<Long> offers(String config) throws IOException {
        return remote.offers(configure(config)).stream()
                .map(attempt -> attempt.id().task())
                .toList();
    }

    private static WorkerJob job(String id, int turn) {
        return new WorkerJob(
                id,
                new AttemptId(1, 1),
                turn,
                "vm",
                new WorkerJob.Holder("one", "instance"),
                WorkerJob.Standing.OPEN,
                0,
                0);
    }

    private WorkerJob claimed() throws IOException {
        WorkerJob job = job("first", 1);
        assertThat(remote.claim(job, "{}", configure(""))).isTrue();
        return job;
    }

    @Test
    void aTurnGoesToOneWorkerOnlyAndTakesNoSlotHere() throws IOException {
        add("shell", 0, 0);
        claimed();

        assertThat(remote.claim(job("second", 1), "{}", configure(""))).isFalse();
        assertThat(claim("parallel: 1")).containsExactly(2L);
    }

    @Test
    void onlyTheHighestPriorityIsOnOffer() throws IOException {
        add("claude", 1, Map.of("on", "vm"));
        add("claude", 1, Map.of("on", "vm"));
        add("claude", -1, Map.of("on", "gpu"));

        assertThat(offers("")).containsExactlyInAnyOrder(2L, 3L, 4L);
    }

    @Test
    void aFullDiskHoldsThePoolsToo() throws IOException {
        freeBytes = 1;
        assertThat(offers("minFreeDisk: 1GiB")).isEmpty();
        assertThat(offers("minFreeDisk: 1GiB")).isEmpty();
        assertThat(shown("1").reason()).contains("of disk is free");
        assertThat(events()).containsExactly("paused");

        freeBytes = 2L << 30;
        assertThat(offers("minFreeDisk: 1GiB")).containsExactly(1L);
    }

    @Test
    void aBrokenSandboxHereHoldsNoPool() throws IOException {
        add("shell", 0, 0);
        sandboxProblem = Optional.of("bubblewrap is missing");

        assertThat(claim("")).isEmpty();
        assertThat(offers("")).containsExactly(1L);
        assertThat(shown("1").reason()).isNull();
        assertThat(shown("2").reason()).isEqualTo("bubblewrap is missing");
    }

    @Test
    void whatALostWorkerSpentStaysInTheDaysCostAndIsCountedOnce() throws IOException {
        WorkerJob job = claimed();
        remoteTurns.spending(job, 4);
        remoteTurns.lose(job, "its worker was lost");

        assertThat(queue.queue().spentTodayUsd()).isEqualTo(4);
        assertThat(shown("1").costUsd()).isEqualTo(4);

        remoteTurns.finish(job, result(Ending.DONE, "late", 5.0, null, null));

        assertThat(queue.queue().spentTodayUsd()).isEqualTo(5);
        assertThat(shown("1"))
                .extracting(AttemptJson::state, AttemptJson::commit)
                .containsExactly(StateName.INTERRUPTED, "late");
        assertThat(events()).containsExactly("interrupted", "digest");
    }

    @Test
    void aReplyOvertakesALostTurnWhoseWorkIsStillWanted() throws IOException {
        WorkerJob job = claimed();
        remoteTurns.lose(job, "its worker was lost");
        controls.reply("1", "Again", false, Map.of());

        assertThat(remoteTurns.isCurrent(job)).isFalse();
        assertThat(remoteTurns.isAwaited(job)).isTrue();

        remoteTurns.overtaken(job, Optional.of("it came back"));
        controls.cancel("1");

        assertThat(shown("1").warnings()).containsExactly("it came back");
        assertThat(remoteTurns.isAwaited(job)).isFalse();
    }
}
