package dev.coppice.orchestrator.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.execution.MergedWorkExaminer;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.landing.ReviewRecorder;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TurnsTest extends QueueFixture {
    private static final CheckResult PASSED = new CheckResult(true, 0, "ok");

    private void run(Duration time, TurnResult result) throws IOException {
        assertThat(claim("")).containsExactly(1L);
        now = now.plus(time);
        recorder.finish(new AttemptId(1, 1), result);
    }

    private void run(Ending ending, String commit) throws IOException {
        run(Duration.ofSeconds(1), result(ending, commit, null, "said", null));
    }

    private void reply(String text) {
        controls.reply("1", text, false, Map.of());
    }

    @Test
    void eachTurnHasItsOwnTextTimeAndCost() throws IOException {
        add("claude", 0, 0);
        run(Duration.ofSeconds(19), result(Ending.DONE, "one", 0.1, "First", PASSED));
        now = now.plus(Duration.ofMinutes(18));
        reply("And the docs");
        run(Duration.ofSeconds(14), result(Ending.DONE, "two", 0.3, "Second", PASSED));

        assertThat(shown("1").workedSeconds()).isEqualTo(33);
        assertThat(shown("1").costUsd()).isEqualTo(0.3);
        assertThat(shown("1").turns())
                .extracting(
                        TurnJson::instruction,
                        TurnJson::finalMessage,
                        TurnJson::commit,
                        TurnJson::workedSeconds,
                        TurnJson::costUsd)
                .containsExactly(
                        tuple("prompt", "First", "one", 19.0, 0.1), tuple("And the docs", "Second", "two", 14.0, 0.2));
        assertThat(tasks.spans(Instant.EPOCH, 10))
                .extracting(span -> Duration.between(span.start(), span.end()).toSeconds())
                .containsExactly(14L, 19L);
    }

    @Test
    void aTurnShowsNoMessageOrCheckOfAnEarlierOne() throws IOException {
        add("claude", 0, 0);
        run(Duration.ZERO, result(Ending.DONE, "one", null, "First", PASSED));
        reply("More");
        claim("");

        assertThat(shown("1"))
                .extracting(AttemptJson::finalMessage, AttemptJson::check, AttemptJson::commit)
                .containsExactly(null, null, "one");

        recorder.finish(new AttemptId(1, 1), TurnResult.of(Ending.FAILED, "it crashed"));

        assertThat(shown("1"))
                .extracting(AttemptJson::finalMessage, AttemptJson::check, AttemptJson::commit)
                .containsExactly(null, null, "one");
        assertThat(shown("1").turns().get(0).check().passed()).isTrue();
    }

    @Test
    void aReplyThatNeverRanChangesNothing() throws IOException {
        add("claude", 0, 0);
        run(Ending.DONE, "one");
        new ReviewRecorder(store).record(new AttemptId(1, 1), ReviewJson.of(ReviewState.ACCEPTED, "merged", "main"));
        Task before = tasks.task("1");

        reply("More");
        assertThat(shown("1").review()).isNull();
        claim("");
        recorder.awaitKey(
                new AttemptId(1, 1),
                new TurnSecretsAndSetup.Missing("the key", List.of("KEY"), List.of(), false),
                false);
        controls.cancel("1");

        assertThat(tasks.task("1")).isEqualTo(before);
        assertThat(events()).containsExactly("done", "digest", "waiting");
    }

    @Test
    void aReplyThatRanPutsAnAcceptedResultUpForReviewAgain() throws IOException {
        add("claude", 0, 0);
        run(Ending.DONE, "one");
        new ReviewRecorder(store).record(new AttemptId(1, 1), ReviewJson.of(ReviewState.ACCEPTED, "merged", "main"));
        reply("More");
        run(Ending.DONE, "two");

        assertThat(shown("1").review()).isNull();
        assertThat(tasks.counts()).containsEntry(TaskStatus.REVIEW, 1);
    }

    @Test
    void anEndingThatAWithdrawnReplyHeldBackIsAnnounced() throws IOException {
        add("claude", 0, 0);
        run(Ending.FAILED, null);
        controls.retry("1", Map.of());
        claim("");
        controls.reply("1.1", "Again", false, Map.of());
        recorder.finish(new AttemptId(1, 2), result(Ending.DONE, "two", null, null, null));
        assertThat(events()).containsExactly("failed", "digest");

        controls.cancel("1.1");

        assertThat(events()).containsExactly("failed", "digest", "done", "digest");
    }

    @Test
    void aPlanOutlastsAnAmendmentThatIsCancelled() throws IOException {
        add("claude", 0, Map.of("plan", true));
        follow(1);
        run(Duration.ZERO, result(Ending.PLANNED, null, null, "The plan", null));
        reply("Shorter");
        controls.cancel("1");
        assertThat(shown("1").state()).isEqualTo(StateName.PLANNED);

        reply("Longer");
        claim("");
        controls.cancel("1");
        recorder.finish(new AttemptId(1, 1), TurnResult.of(Ending.CANCELLED, "stopped"));
        assertThat(shown("1"))
                .extracting(AttemptJson::state, AttemptJson::plan)
                .containsExactly(StateName.CANCELLED, "The plan");
        assertThat(shown("2").state()).isEqualTo(StateName.QUEUED);

        controls.reply("1", "", true, Map.of());
        assertThat(tasks.attempt("1").turn().instruction().planOnly()).isFalse();
    }

    @Test
    void aReplyThatChangesNothingDoesNotFinishUnfinishedWork() throws IOException {
        add("shell", 0, 0);
        run(Ending.FAILED, "half");
        reply("true");
        run(Ending.DONE, "half");

        assertThat(shown("1").state()).isEqualTo(StateName.FAILED);
        assertThat(shown("1").reason()).isEqualTo("turn 2 changed nothing, so the work is as turn 1 left it: why");
        assertThat(events()).doesNotContain("done");

        reply("true");
        run(Duration.ZERO, result(Ending.DONE, "half", null, null, PASSED));
        assertThat(shown("1").state()).isEqualTo(StateName.DONE);
    }

    @Test
    void finishedWorkStaysDoneWhenAReplyOnlyAnswers() throws IOException {
        add("claude", 0, 0);
        run(Ending.LIMITED, "one");
        now = now.plus(HOUR);
        run(Ending.DONE, "one");
        reply("Why?");
        run(Ending.FAILED, "one");
        reply("Why?");
        run(Ending.DONE, "one");

        assertThat(shown("1").turns())
                .extracting(TurnJson::kind, TurnJson::state)
                .containsExactly(
                        tuple(TurnKind.TASK, StateName.INTERRUPTED),
                        tuple(TurnKind.RESUME, StateName.DONE),
                        tuple(TurnKind.REPLY, StateName.FAILED),
                        tuple(TurnKind.REPLY, StateName.DONE));
    }

    @Test
    void aMergeThatCannotBeConfirmedFails() throws IOException {
        add("claude", 0, 0);
        run(Ending.DONE, "one");
        controls.askToMerge("1", TurnKind.REPLY, "Merge it", "target");
        RepositorySpec gone = Assignment.of(tasks.task("1"), tasks.attempt("1"), configure(""))
                .repository();

        TurnResult result = new MergedWorkExaminer(
                        store, new UserEnvironment(settings, Map.of("PATH", "/usr/bin:/bin")))
                .examine(new AttemptId(1, 1), gone, result(Ending.DONE, "two", null, null, null));

        assertThat(result.verdict().ending()).isEqualTo(Ending.FAILED);
        assertThat(result.verdict().reason()).startsWith("cannot tell whether the agent merged");
    }
}
