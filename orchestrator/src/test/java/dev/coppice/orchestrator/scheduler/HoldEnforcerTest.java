package dev.coppice.orchestrator.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What outages, refusals and a lack of memory do to the queue, and what the user reads of it. */
class HoldEnforcerTest extends QueueFixture {
    private void add(int count, String agent, String provider, String key, String model) {
        for (int added = 0; added < count; added++) {
            add(agent, 0, 0);
            store.apply(transaction -> {
                List<Attempt> queued = transaction.tables().attempts().in(StateName.QUEUED);
                transaction.save(queued.get(queued.size() - 1)
                        .with(ChosenAgentAndModel.of(agent, model, null)
                                .pinned(Map.of(), new AccountPin("api", provider, "a key", key, null))));
            });
        }
    }

    private void pass(Duration time) {
        now = now.plus(time);
    }

    @Test
    void anOutageHoldsItsProviderWhileOneAttemptAtATimeProbes() throws IOException {
        add(3, "claude", "a", "one", null);
        add(1, "opencode", "a", "two", null);
        add(1, "claude", "b", "one", null);
        assertThat(claim("parallel: 2")).containsExactly(1L, 2L);
        finish(1, Ending.OUTAGE, null, null);
        pass(Duration.ofSeconds(1));
        finish(2, Ending.OUTAGE, null, null);
        assertThat(claim("")).containsExactly(5L);
        assertThat(shown("4.1").waitingFor()).isEqualTo(WaitKind.OUTAGE);
        assertThat(shown("4.1").reason()).endsWith("keeps trying until Mon 22:00 Z");

        for (long probe : List.of(1L, 2L)) {
            pass(Duration.ofSeconds(20));
            assertThat(claim("")).containsExactly(probe);
            assertThat(claim("")).isEmpty();
            finish(probe, Ending.OUTAGE, null, null);
        }
        pass(Duration.ofSeconds(20));
        assertThat(claim("parallel: 9")).containsExactly(3L);
        recorder.answered(new AttemptId(3, 1));

        assertThat(claim("parallel: 9")).containsExactly(1L, 2L, 4L);
        assertThat(events()).isEmpty();
    }

    @Test
    void aLastingOutageIsToldOnceAndFailsAllAtTheStatedTime() throws IOException {
        add(3, "claude", "a", "one", null);
        Instant began = now;
        claim("parallel: 1");
        finish(1, Ending.OUTAGE, null, null);
        while (!shown("1.1").ended()) {
            pass(Duration.ofMinutes(1));
            for (long probe : claim("")) {
                finish(probe, Ending.OUTAGE, null, null);
            }
        }

        assertThat(Duration.between(began, now)).hasHours(4);
        assertThat(events()).containsExactly("waiting", "failed", "failed", "failed", "digest");
        assertThat(shown("3.1").reason()).startsWith("why; that lasted 4h");
    }

    @Test
    void aLaptopsSleepIsNoPartOfAnOutage() throws IOException {
        add(2, "claude", "a", "one", null);
        claim("parallel: 1");
        finish(1, Ending.OUTAGE, null, null);
        pass(Duration.ofHours(9));
        claim("parallel: 2");
        finish(1, Ending.OUTAGE, null, null);
        finish(2, Ending.OUTAGE, null, null);

        assertThat(tasks.attemptsIn(StateName.WAITING)).hasSize(2);
    }

    @Test
    void anAttemptThatAloneKeepsFailingHoldsNoOtherForLongAndEnds() throws IOException {
        add(2, "claude", "a", "one", null);
        Instant began = now;
        while (!shown("1.1").ended()) {
            for (long task : claim("parallel: 1")) {
                finish(task, task == 1 ? Ending.OUTAGE : Ending.DONE, null, null);
            }
            pass(Duration.ofMinutes(1));
        }

        assertThat(shown("2.1").endedAt()).isBefore(began.plus(Duration.ofMinutes(4)));
        assertThat(now).isBefore(began.plus(Duration.ofMinutes(250)));
    }

    @Test
    void coppicesOwnAbsenceHoldsNoOtherAttempt() throws IOException {
        add(2, "claude", "a", "one", null);
        claim("parallel: 1");
        finish(1, Ending.OUTAGE, Instant.EPOCH, null);

        assertThat(claim("")).containsExactly(2L);
        pass(Duration.ofSeconds(5));
        assertThat(claim("")).containsExactly(1L);
    }

    @Test
    void aRefusedKeyFailsOneAttemptAndHoldsThatAccountUntilItWorks() throws IOException {
        add(30, "claude", "a", "bad", null);
        add(1, "claude", "a", "good", null);
        claim("parallel: 1");
        pass(Duration.ofSeconds(1));
        finish(1, Ending.KEY_REFUSED, null, null);
        assertThat(claim("")).containsExactly(31L);
        finish(31, Ending.DONE, null, null);
        assertThat(texts("digest"))
                .singleElement()
                .asString()
                .startsWith("The queue waits for you: 1 done, 1 failed")
                .contains("29 waiting, held back until you resume the queue (`coppice resume`), since 1.1 failed: why");

        pass(Duration.ofMinutes(10));
        assertThat(claim("")).containsExactly(2L);
        finish(2, Ending.KEY_REFUSED, null, null);
        assertThat(tasks.attemptsIn(StateName.WAITING)).hasSize(29);
        assertThat(events()).containsOnlyOnce("failed", "waiting");

        queue.resume(Map.of());
        assertThat(claim("")).hasSize(4);
    }

    @Test
    void aRetiredModelHoldsOnlyItsOwnAttemptsAndARetryAsksAgain() throws IOException {
        add(2, "claude", "a", "one", "retired");
        add(1, "claude", "a", "one", "current");
        claim("parallel: 1");
        finish(1, Ending.MODEL_REFUSED, null, null);
        assertThat(claim("")).containsExactly(3L);

        controls.retry("1", Map.of());
        assertThat(claimIds("")).containsExactly("1.2", "2.1");
    }

    @Test
    void theDigestComesWhenACapStopsTheQueue() throws IOException {
        add(2, "claude", "a", "one", null);
        claim("maxUnreviewed: 1");
        finish(1, Ending.DONE, null, null);
        claim("maxUnreviewed: 1");
        claim("maxUnreviewed: 1");

        assertThat(texts("digest"))
                .singleElement()
                .asString()
                .contains("coppice accept 1.1", "Needs an answer\nmaxUnreviewed allows 1");
    }

    @Test
    void nothingStartsWhileMemoryIsShortAndTheUserHearsOnlyIfThatLasts() throws IOException {
        add("shell", 0, 0);
        freeMemory = 500L << 20;
        assertThat(claim("")).isEmpty();
        assertThat(shown("1.1").reason()).contains("of memory is free");
        assertThat(events()).isEmpty();
        pass(Duration.ofMinutes(10));
        claim("");
        claim("");
        assertThat(events()).containsExactly("paused");

        assertThat(claim("minFreeMemory: 100MiB")).containsExactly(1L);
    }

    @Test
    void theDigestSaysWhatToLandWhatToAnswerWhatFailedAndTheCost() throws IOException {
        IntStream.range(0, 4).forEach(task -> add("claude", 0, 0));
        claim("");
        recorder.finish(new AttemptId(1, 1), result(Ending.DONE, "commit", 1.0, null, new CheckResult(true, 0, "")));
        recorder.finish(
                new AttemptId(2, 1),
                result(Ending.NO_CHANGES, null, 0.5, "I looked.\nWhich parser do you mean?", null));
        finish(3, Ending.TIMED_OUT, null, 2.0);
        controls.cancel("4");
        finish(4, Ending.CANCELLED, null, null);
        add("claude", 0, 0);
        claim("");
        finish(5, Ending.FAILED, null, 0.25);

        assertThat(texts("digest")).hasSize(2).startsWith("""
            The queue is empty: 1 cancelled, 1 done, 1 no changes, 1 timed out. Cost: $3.50.

            Ready to land
            1.1 title: 1 file +1 -0, check passed; `coppice accept 1.1`

            Needs an answer
            2.1 title: it changed nothing, and ended with: Which parser do you mean?

            Failed
            3.1 title: why""").last().asString().contains("Cost: $0.25");
    }
}
