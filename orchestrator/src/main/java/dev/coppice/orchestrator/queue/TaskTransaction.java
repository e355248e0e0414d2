package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.store.AttemptTable;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One atomic change to tasks, with the events that it causes. */
public final class TaskTransaction {
    private final Tables tables;
    private final ZonedDateTime now;
    private final List<TaskEventHandler> handlers;
    private final Set<String> changed;
    private final Deque<TaskEvent> events = new ArrayDeque<>();
    private boolean hadEvents;
    private @Nullable Task lastRead;
    private long changesAtLastRead;

    TaskTransaction(Tables tables, ZonedDateTime now, List<TaskEventHandler> handlers, Set<String> changed) {
        this.tables = tables;
        this.now = now;
        this.handlers = handlers;
        this.changed = changed;
    }

    public Tables tables() {
        return tables;
    }

    public Instant now() {
        return now.toInstant();
    }

    public ZonedDateTime localNow() {
        return now;
    }

    /** Each handler of an event asks for its task, and few change anything, so the last one read is kept until a row changes. */
    public Task task(long id) {
        long changes = tables.changes();
        if (lastRead == null || lastRead.id() != id || changes != changesAtLastRead) {
            lastRead = tables.tasks().get(id);
            changesAtLastRead = changes;
        }
        return lastRead;
    }

    public void queueChanged() {
        changed.add(TaskUpdateFeed.QUEUE);
    }

    /** Call this after any change to what a task shows. */
    public void taskChanged(long id) {
        tables.tasks().regroup(task(id));
        changed.add(Long.toString(id));
    }

    public void warn(Task task, String warning) {
        tables.tasks()
                .setWarnings(
                        task.id(),
                        Stream.concat(Stream.of(warning), task.warnings().stream())
                                .distinct()
                                .toList());
        changed.add(Long.toString(task.id()));
    }

    public void save(Attempt attempt) {
        save(attempt.id().task(), List.of(attempt));
    }

    /** Stores changed attempts of one task, and publishes their endings. */
    public void save(long id, List<Attempt> attempts) {
        boolean anyEnded = false;
        List<AttemptId> ran = new ArrayList<>();
        for (Attempt attempt : attempts) {
            if (attempt.ended()) {
                Optional<AttemptTable.Position> before = tables.attempts().position(attempt.id());
                if (!before.map(AttemptTable.Position::ended).orElse(false)) {
                    anyEnded = true;
                    if (attempt.turn().number()
                            >= before.map(AttemptTable.Position::turn).orElse(1)) {
                        ran.add(attempt.id());
                    }
                }
            }
            tables.attempts().save(attempt);
        }
        if (!ran.isEmpty()) {
            tables.tasks().setUnannounced(id);
        }
        taskChanged(id);
        if (anyEnded) {
            publish(new TaskEvent.AttemptsEnded(id, ran));
        }
    }

    /** What has ended stays as it is. */
    public void cancel(TaskReference reference, String reason) {
        cancel(reference.task(), attempt -> reference.covers(attempt.id()), reason);
        publish(new TaskEvent.CancelRequested(reference, reason));
    }

    /** Cancels those of a task's stored attempts that are {@code chosen}. */
    public void cancel(long task, Predicate<Attempt> chosen, String reason) {
        save(
                task,
                tables.attempts().of(task).stream()
                        .filter(attempt -> !attempt.ended() && chosen.test(attempt))
                        .map(attempt -> AttemptTransitions.cancel(attempt, reason, now()))
                        .toList());
    }

    /** An event that a handler publishes waits for its turn, so a long chain of tasks cannot overflow the stack. */
    public void publish(TaskEvent event) {
        hadEvents = true;
        events.add(event);
        if (events.size() > 1) {
            return;
        }
        while (!events.isEmpty()) {
            TaskEvent next = events.element();
            handlers.forEach(handler -> handler.handle(next, this));
            // Only now, since a handler may have given the task more to do.
            if (next instanceof TaskEvent.AttemptsEnded ended) {
                announceIfEnded(ended.task());
            } else if (next instanceof TaskEvent.Ranked ranked) {
                announceIfEnded(ranked.task());
            }
            events.remove();
        }
    }

    private void announceIfEnded(long id) {
        if (task(id).ended() && tables.tasks().clearUnannounced(id)) {
            events.add(new TaskEvent.TaskEnded(id));
        }
    }

    void beforeCommit() {
        if (hadEvents) {
            handlers.forEach(handler -> handler.beforeCommit(this));
        }
    }
}
