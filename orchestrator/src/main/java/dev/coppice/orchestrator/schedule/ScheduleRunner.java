package dev.coppice.orchestrator.schedule;

import dev.coppice.orchestrator.api.ScheduleJson.Firing;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.ScheduleTable.Schedule;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.worker.output.TerminalText;
import java.time.Clock;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Queues a task for each schedule that is due. It is safe to call too often or too late. */
final class ScheduleRunner {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduleRunner.class);

    private final Database database;
    private final Submissions submissions;
    private final TaskUpdateFeed changes;
    private final Clock clock;

    ScheduleRunner(Database database, Submissions submissions, TaskUpdateFeed changes, Clock clock) {
        this.database = database;
        this.submissions = submissions;
        this.changes = changes;
        this.clock = clock;
    }

    /** Rolls back the new task when its schedule was removed, or has fired for that time already. */
    private static final class NoLongerDue extends RuntimeException {}

    /** Fires each schedule once, for its latest due time, however many were missed. Blocks. */
    void fireDue() {
        for (Schedule schedule : database.read(tables -> tables.schedules().all())) {
            new Cron(schedule.cron(), schedule.zone())
                    .latest(clock.instant())
                    .filter(time -> time.isAfter(schedule.handledUntil()))
                    .ifPresent(time -> fire(schedule, time));
        }
    }

    private void fire(Schedule schedule, Instant time) {
        if (database.write(tables -> skipIfBusy(tables, schedule, time))) {
            changes.publish(TaskUpdateFeed.QUEUE);
            return;
        }
        try {
            submissions.submit(schedule.request(), schedule.choices(), (tables, task) -> {
                if (!tables.schedules().take(schedule.id(), new Firing(time, "queued", task.toString(), null, null))) {
                    throw new NoLongerDue();
                }
            });
        } catch (NoLongerDue e) {
            LOG.debug("schedule {} was removed as it fired", schedule.id(), e);
        } catch (Refusal refusal) {
            recordRefusal(schedule, time, refusal.message());
        } catch (RuntimeException e) {
            LOG.error("schedule {} failed", schedule.id(), e);
            recordRefusal(schedule, time, UserMessage.of(TerminalText.line(e.toString(), 300)));
        }
    }

    private static boolean skipIfBusy(Tables tables, Schedule schedule, Instant time) {
        String last = schedule.lastTask();
        boolean busy = last != null
                && tables.tasks()
                        .find(Long.parseLong(last))
                        .filter(task -> !task.ended())
                        .isPresent();
        if (busy) {
            tables.schedules()
                    .take(schedule.id(), new Firing(time, "skipped", null, "task " + last + " had not ended", null));
        }
        return busy;
    }

    private void recordRefusal(Schedule schedule, Instant time, UserMessage reason) {
        String text =
                "Schedule " + schedule.id() + " (" + schedule.title() + ") queued nothing: " + reason.forCommandLine();
        Firing firing = new Firing(time, "refused", null, reason.forCommandLine(), reason.forPagesIfDifferent());
        database.write(tables -> {
            boolean taken = tables.schedules().take(schedule.id(), firing);
            if (taken) {
                tables.announce("schedule_failed", null, text, clock.instant());
            }
            return taken;
        });
        changes.publish(TaskUpdateFeed.QUEUE);
    }
}
