package dev.coppice.orchestrator.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoopWorkQueueTest extends QueueFixture {
    private static final ChosenAgentAndModel AGENT = ChosenAgentAndModel.of("claude", null, null);

    private void addLoop(int priority, ChosenAgentAndModel... choices) {
        add(
                "claude",
                priority,
                Map.of(
                        "goal",
                        new LoopGoal(
                                "metric",
                                false,
                                5,
                                HOUR,
                                List.of(),
                                null,
                                null,
                                BigDecimal.ZERO,
                                false,
                                1,
                                List.of(choices))));
    }

    /** What the controller does once it has measured the base. */
    private void beginFirstRound() throws IOException {
        assertThat(claimIds("")).containsExactly("1.1");
        store.apply(transaction -> {
            LoopTransitions.save(transaction, 1, transaction.task(1).loop().withBaseline(100));
            LoopTransitions.beginRound(transaction, 1);
        });
    }

    @Test
    void aMeasurementTakesItsPlaceInLineAndASlot() throws IOException {
        add("shell", 0, 0);
        addLoop(1, AGENT);
        addLoop(0, AGENT);
        add("shell", 0, 0);

        assertThat(queue.queue().queued()).isEqualTo(4);
        assertThat(claimIds("parallel: 1")).containsExactly("2.1");
        assertThat(claimIds("parallel: 3")).containsExactly("1.1", "3.1");
        assertThat(claimIds("parallel: 3")).isEmpty();
    }

    @Test
    void itWaitsForItsRoundAndIsDueWhenThatHasEnded() throws IOException {
        addLoop(0, AGENT, AGENT);
        beginFirstRound();
        assertThat(shown("1.1").reason()).isEqualTo("round 1 of 5");
        assertThat(claimIds("parallel: 2")).containsExactly("1.2", "1.3");

        recorder.finish(new AttemptId(1, 2), result(Ending.DONE, "a", 1.0, null, null));
        queue.resume(Map.of());
        assertThat(claimIds("")).isEmpty();
        recorder.finish(new AttemptId(1, 3), result(Ending.DONE, "b", 2.0, null, null));

        assertThat(claimIds("")).containsExactly("1.1");
        assertThat(events()).isEmpty();
        assertThat(tasks.get("1").improve())
                .extracting(ImproveJson::tokens, ImproveJson::costUsd)
                .containsExactly(new AttemptJson.TokenCounts(300, 2), 3.0);
    }

    @Test
    void theTotalTimeIsTheReasonThatARoundIsCutShort() throws IOException {
        addLoop(0, AGENT, AGENT);
        beginFirstRound();
        claimIds("parallel: 1");
        now = now.plus(HOUR);
        claimIds("parallel: 1");
        recorder.finish(new AttemptId(1, 2), TurnResult.of(Ending.CANCELLED, AttemptTransitions.CANCELLED_BY_USER));

        assertThat(List.of(shown("1.2"), shown("1.3")))
                .extracting(AttemptJson::reason)
                .containsOnly("the loop's total time is up");
        assertThat(RoundDecision.of(tasks.task("1")).ending(now))
                .map(Verdict::reason)
                .hasValue("nothing beat the base; the loop's total time is up");
    }

    @Test
    void aRefusedKeyEndsItAsFailedUnlessAnotherAgentCanGoOn() throws IOException {
        addLoop(0, AGENT, AGENT);
        beginFirstRound();
        claimIds("parallel: 2");
        recorder.finish(new AttemptId(1, 2), TurnResult.of(Ending.KEY_REFUSED, "the provider refused the key"));
        assertThat(RoundDecision.of(tasks.task("1")).ending(now)).isEmpty();
        recorder.finish(new AttemptId(1, 3), TurnResult.of(Ending.KEY_REFUSED, "the provider refused the key"));

        Verdict verdict = RoundDecision.of(tasks.task("1")).ending(now).orElseThrow();
        store.apply(transaction -> LoopTransitions.end(transaction, 1, verdict, null));

        assertThat(shown("1.1"))
                .extracting(AttemptJson::state, AttemptJson::reason)
                .containsExactly(StateName.FAILED, "the provider refused the key");
        assertThat(events()).containsExactly("failed", "digest");
    }

    @Test
    void aCancelIsAnnouncedOnceItsExperimentsHaveStopped() throws IOException {
        addLoop(0, AGENT);
        follow(1);
        beginFirstRound();
        claimIds("");

        controls.cancel("1.1");
        assertThat(tasks.get("1").ended()).isFalse();
        recorder.finish(new AttemptId(1, 2), TurnResult.of(Ending.CANCELLED, "stopped"));

        assertThat(tasks.get("1").attempts())
                .extracting(AttemptJson::state)
                .containsExactly(StateName.CANCELLED, StateName.CANCELLED);
        assertThat(events()).containsExactly("cancelled", "cancelled", "digest");
    }

    @Test
    void afterAReplyTheOldBestIsNotShownAndTheResultIsMeasuredAgain() throws IOException {
        addLoop(0, AGENT);
        claimIds("");
        store.apply(transaction -> {
            LoopTransitions.save(transaction, 1, transaction.task(1).loop().withBaseline(100));
            LoopTransitions.end(transaction, 1, Verdict.of(Ending.NO_CHANGES, "all rounds have run"), null);
        });
        assertThat(tasks.get("1").best().value()).isEqualTo(100);

        controls.reply("1", "More", false, Map.of());
        claimIds("");
        recorder.finish(new AttemptId(1, 1), result(Ending.DONE, "replied", null, null, null));

        assertThat(tasks.get("1").best())
                .extracting(ImproveJson.Best::value, ImproveJson.Best::commit)
                .containsExactly(null, "replied");
        assertThat(events()).containsExactly("no_changes", "digest");
        assertThat(claimIds("")).containsExactly("1.1");
    }
}
