package dev.coppice.orchestrator.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.landing.ReviewRecorder;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.spec.Ending;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ForgeThreadTaskEventHandlerTest extends QueueFixture {

    @BeforeEach
    void runATaskForAnIssueAndStoreASecond() throws IOException {
        Map<String, ?> options = Map.of("issue", new IssueReference("shop", 12, 0), "pr", true);
        add("shell", 0, options);
        handle(new TaskEvent.Submitted(1));
        claim("");
        add("shell", 0, options);
    }

    private void handle(TaskEvent event) {
        store.apply(transaction -> new ForgeThreadTaskEventHandler().handle(event, transaction));
    }

    private void endAs(ReviewState state) {
        finish(1, Ending.DONE, null, null);
        new ReviewRecorder(store).record(new AttemptId(1, 1), ReviewJson.of(state, "message", "main"));
    }

    private ForgeThreadUpdater notes() {
        Task task = tasks.task("1");
        return new ForgeThreadUpdater(
                store, new FollowedTask(task, task.attempts().get(0), null, false));
    }

    @Test
    void anIssueWhoseTaskRunsGetsNoSecond() {
        assertThatThrownBy(() -> handle(new TaskEvent.Submitted(2)))
                .hasMessageStartingWith("issue 12 already has task 1;");
    }

    @Test
    void anIssueWithAPullRequestGetsNoSecond() {
        endAs(ReviewState.PULL_REQUEST);

        assertThatThrownBy(() -> handle(new TaskEvent.Submitted(2))).hasMessageContaining("coppice discard 1.1");
    }

    @Test
    void aNewTaskTakesThePlaceOfOneThatIsDealtWith() {
        endAs(ReviewState.DISCARDED);

        handle(new TaskEvent.Submitted(2));

        List<ForgeThread> threads = store.read(tables -> tables.forges().ofIssue("shop", 12));
        assertThat(threads).extracting(ForgeThread::ending).containsExactly("task 2 has taken its place", null);
    }

    @Test
    void aCancelledPushIsRememberedThoughAPollSavesTheThreadMeanwhile() {
        endAs(ReviewState.BLOCKED);
        ForgeThreadUpdater poll = notes();
        assertThat(poll.pushWasCancelled()).isFalse();

        handle(new TaskEvent.CancelRequested(new TaskReference(1, null), "cancelled"));
        poll.add(List.of("a comment"));

        assertThat(notes().pushWasCancelled()).isTrue();
    }
}
