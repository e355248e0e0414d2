package dev.coppice.orchestrator.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.landing.ReviewRecorder;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.spec.Ending;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SchedulerTest extends QueueFixture {
    @Test
    void takesByPriorityThenAgeWithinEachCap() throws IOException {
        add("shell", 0, 0);
        add("shell", 5, 0);
        add("claude", -1, 0);
        add("claude", 0, 0);

        assertThat(claim("parallel: 2\nagents: {shell: {parallel: 1}}")).containsExactly(2L, 4L);
        assertThat(claim("parallel: 9\nagents: {shell: {parallel: 1}}")).containsExactly(3L);
        assertThat(claim("parallel: 9")).containsExactly(1L);
    }

    @Test
    void aUsageLimitHoldsOneAgentAndIsToldOnce() throws IOException {
        IntStream.range(0, 10).forEach(i -> add("claude", 0, 0));
        add("shell", 0, 0);
        assertThat(claim("parallel: 2")).containsExactly(1L, 2L);

        finish(1, Ending.LIMITED, now.plus(HOUR), null);
        finish(2, Ending.LIMITED, now.plus(HOUR), null);
        assertThat(claim("parallel: 2")).containsExactly(11L);
        assertThat(tasks.attemptsIn(StateName.WAITING)).hasSize(10);
        assertThat(tasks.get("7").attempts().get(0).resumeAt()).isEqualTo(now.plus(HOUR));

        now = now.plus(HOUR);
        assertThat(claim("parallel: 3")).containsExactly(1L, 2L);
        assertThat(tasks.attempt("1").turns().get(0).agentTime()).isEqualTo(Duration.ofMinutes(10));
        assertThat(events()).containsExactly("waiting");
    }

    @Test
    void aLimitWithNoResetTimeIsTriedLessAndLessOften() throws IOException {
        add("claude", 0, 0);
        for (long minutes : List.of(1L, 2L, 4L, 8L, 16L, 32L, 60L, 60L)) {
            assertThat(claim("")).containsExactly(1L);
            finish(1, Ending.LIMITED, null, null);
            assertThat(tasks.attempt("1").state().wakeAt()).isEqualTo(now.plus(Duration.ofMinutes(minutes)));
            now = now.plus(Duration.ofMinutes(minutes));
        }
        assertThat(events()).containsExactly("waiting");
    }

    @Test
    void theDailyCapPausesTheQueueUntilMidnight() throws IOException {
        IntStream.range(0, 3).forEach(i -> add("claude", 0, 0));
        String config = "parallel: 1\ndailyCost: 5";
        claim(config);
        finish(1, Ending.DONE, null, 5.5);

        assertThat(claim(config)).isEmpty();
        assertThat(claim(config)).isEmpty();
        assertThat(tasks.get("2").attempts().get(0).reason()).contains("$5.00");
        assertThat(events()).filteredOn(event -> !event.equals("digest")).containsExactly("done", "paused");

        now = Instant.parse("2026-01-06T00:00:00Z");
        assertThat(claim(config)).containsExactly(2L);
    }

    @Test
    void aRaisedDailyCapHoldsAndIsToldAgain() throws IOException {
        IntStream.range(0, 3).forEach(i -> add("claude", 0, 0));
        claim("parallel: 1\ndailyCost: 5");
        finish(1, Ending.DONE, null, 6.0);
        assertThat(claim("parallel: 1\ndailyCost: 5")).isEmpty();
        assertThat(claim("parallel: 1\ndailyCost: 10")).containsExactly(2L);
        queue.pause();
        queue.resume(Map.of());
        finish(2, Ending.DONE, null, 6.0);

        assertThat(claim("parallel: 1\ndailyCost: 10")).isEmpty();
        assertThat(events())
                .filteredOn(event -> !event.equals("digest"))
                .containsExactly("done", "paused", "done", "paused");
    }

    @Test
    void aLongerOrLaterLimitIsToldAgain() throws IOException {
        add("claude", 0, 0);
        claim("");
        finish(1, Ending.LIMITED, now.plus(HOUR), null);
        now = now.plus(HOUR);
        claim("");
        finish(1, Ending.LIMITED, now.plus(Duration.ofDays(5)), null);
        assertThat(events()).containsExactly("waiting", "waiting");

        now = now.plus(Duration.ofDays(6));
        claim("");
        finish(1, Ending.LIMITED, null, null);
        assertThat(events()).containsExactly("waiting", "waiting", "waiting");
        assertThat(tasks.attempt("1").state().wakeAt()).isEqualTo(now.plusSeconds(60));
    }

    @Test
    void resumeTriesALimitAtOnceThoughTheReviewCapIsFull() throws IOException {
        add("claude", 0, 0);
        claim("maxUnreviewed: 1");
        finish(1, Ending.LIMITED, now.plus(HOUR), null);
        assertThat(claim("maxUnreviewed: 1")).isEmpty();

        queue.resume(Map.of());

        assertThat(claim("maxUnreviewed: 1")).containsExactly(1L);
    }

    @Test
    void whatFollowsAPlanHoldsNoDigestBackAndEndsWhenThePlanIsDiscarded() throws IOException {
        add("claude", 0, Map.of("plan", true));
        follow(1);
        claim("");
        finish(1, Ending.PLANNED, null, null);
        assertThat(events()).containsExactly("planned", "digest");

        new ReviewRecorder(store).record(new AttemptId(1, 1), ReviewJson.of(ReviewState.DISCARDED, "gone", null));

        assertThat(tasks.attempt("2").state().name()).isEqualTo(StateName.CANCELLED);
        assertThat(tasks.attempt("2").state().reason()).endsWith("1, which was discarded");
    }

    @Test
    void aFollowerTakesWhatTheUserAcceptedWhateverItsEnding() throws IOException {
        add("claude", 0, 0);
        follow(1);
        claim("");
        finish(1, Ending.CHECK_FAILED, null, null);
        new ReviewRecorder(store).record(new AttemptId(1, 1), ReviewJson.of(ReviewState.ACCEPTED, "merged", "main"));

        controls.retry("2", Map.of());

        assertThat(claim("")).containsExactly(2L);
        assertThat(tasks.get("2").base()).isEqualTo("commit");
    }

    @Test
    void aLongChainIsCancelledToItsEndOnASmallStack() throws InterruptedException {
        add("shell", 0, 0);
        LongStream.range(1, 600).forEach(this::follow);

        Thread cancel = new Thread(null, () -> controls.cancel("1"), "cancel", 256 * 1024);
        cancel.start();
        cancel.join();

        assertThat(queue.queue().queued()).isZero();
        assertThat(events()).hasSize(601).endsWith("digest");
    }

    @Test
    void theThousandthAttemptOfATaskIsItsLast() {
        add("shell", 0, 0);
        ChosenAgentAndModel choice = tasks.attempt("1").choice();
        store.apply(transaction -> transaction.save(
                1,
                IntStream.range(2, 1000)
                        .mapToObj(number -> Attempt.queued(new AttemptId(1, number), choice, false))
                        .toList()));
        controls.cancel("1");

        assertThat(controls.retry("1.1", Map.of()).attempts()).hasSize(1000);
        assertThatThrownBy(() -> controls.retry("1.1", Map.of()))
                .hasMessageContaining("at most 1000 attempts with its retries; queue a new one");
        assertThat(tasks.get("1").attempts()).hasSize(1000);
    }

    @Test
    void repairsAsOftenAsAskedAndTellsOnlyOfTheEnd() throws IOException {
        add("claude", 0, 2);
        for (int turn = 1; turn <= 3; turn++) {
            assertThat(claim("")).containsExactly(1L);
            finish(1, Ending.CHECK_FAILED, null, null);
        }

        assertThat(tasks.attempt("1").state().name()).isEqualTo(StateName.CHECK_FAILED);
        assertThat(events()).containsExactly("check_failed", "digest");
    }

    @Test
    void aCancelWinsOverALimitThatComesAtTheSameTime() throws IOException {
        add("claude", 0, 0);
        claim("");
        controls.cancel("1");
        finish(1, Ending.LIMITED, now.plus(HOUR), null);

        assertThat(tasks.attempt("1").state().name()).isEqualTo(StateName.CANCELLED);
    }

    @Test
    void knowsWhenTheMachineHasRestarted() throws IOException {
        add("shell", 0, 0);
        claim("");

        assertThat(turns.rebootedSince(tasks.attempt("1"))).isFalse();
        assertThat(new TurnWorkQueue(settings, "another boot").rebootedSince(tasks.attempt("1")))
                .isTrue();
    }
}
