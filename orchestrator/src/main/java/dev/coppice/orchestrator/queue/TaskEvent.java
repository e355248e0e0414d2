package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.TaskReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that happened to tasks. Each feature hears of it in the transaction that stores it. */
public sealed interface TaskEvent {
    /** A task was stored, and has no attempts yet if it is a loop. */
    record Submitted(long task) implements TaskEvent {}

    /** A reply or a retry gave a task more to do. */
    record Reopened(long task) implements TaskEvent {}

    /** {@code attempts} leaves out those that ended only because their reply was withdrawn. */
    record AttemptsEnded(long task, List<AttemptId> attempts) implements TaskEvent {}

    /** The task has a rank, and no longer waits for its evidence. */
    record Ranked(long task) implements TaskEvent {}

    /** Nothing of the task is left to run, and a turn has ended since this was last published. */
    record TaskEnded(long task) implements TaskEvent {}

    /** The stored attempts that it names have been cancelled already. */
    record CancelRequested(TaskReference reference, String reason) implements TaskEvent {}

    /** A result was accepted or discarded, or that was tried. */
    record Reviewed(long task) implements TaskEvent {}

    /** What a task asked for, its pull request or its landing, is done or could not be. */
    record Published(long task) implements TaskEvent {}

    /** A result has a pull request in a project that is polled. It is published after each push. */
    record PullRequestOpened(long task, String project) implements TaskEvent {}

    /** All results that were accepted together have landed or failed to. */
    record BatchEnded(String report) implements TaskEvent {}

    /** Nothing runs, and nothing starts until the user acts. It is published again and again. */
    record QueueStopped(String reason) implements TaskEvent {}

    /** Work is held back, and the user should hear why. With no task, it is the whole queue. */
    record HeldBack(@Nullable Long task, String reason) implements TaskEvent {}
}
