package dev.coppice.orchestrator.loop;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Verdict;

/** Changes a loop as its attempts end, and as the user cancels it. */
public final class LoopEventHandler implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.Submitted submitted
                && transaction.task(submitted.task()).options().goal() != null) {
            LoopTransitions.save(transaction, submitted.task(), Loop.NEW);
        } else if (event instanceof TaskEvent.AttemptsEnded ended) {
            transaction.tables().loops().find(ended.task()).ifPresent(loop -> attemptsEnded(transaction, ended, loop));
        } else if (event instanceof TaskEvent.CancelRequested request
                && request.reference().covers(new AttemptId(request.reference().task(), 1))) {
            transaction
                    .tables()
                    .loops()
                    .find(request.reference().task())
                    .filter(loop -> !loop.state().ended())
                    .ifPresent(loop -> cancel(transaction, request.reference().task(), loop, request.reason()));
        }
    }

    private static void attemptsEnded(TaskTransaction transaction, TaskEvent.AttemptsEnded ended, Loop loop) {
        Task task = transaction.task(ended.task());
        Attempt result = task.attempts().get(0);
        boolean roundIsOver = loop.state() instanceof AttemptState.Waiting waiting
                && waiting.cause() instanceof WaitCause.Round
                && task.experimentsHaveEnded();
        boolean changedByReply =
                loop.state().ended() && ended.attempts().contains(result.id()) && LoopTransitions.isUnmeasured(task);
        if (roundIsOver || changedByReply) {
            LoopTransitions.save(transaction, task.id(), loop.in(new AttemptState.Queued()));
        }
    }

    private static void cancel(TaskTransaction transaction, long id, Loop loop, String reason) {
        if (loop.state() instanceof AttemptState.Running) {
            LoopTransitions.save(transaction, id, loop.stopping(reason));
        } else {
            LoopTransitions.end(transaction, id, Verdict.of(Ending.CANCELLED, reason), null);
        }
        transaction.cancel(id, attempt -> attempt.id().number() > 1, reason);
    }
}
