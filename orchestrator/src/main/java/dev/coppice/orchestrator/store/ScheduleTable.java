package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ScheduleJson.Firing;
import dev.coppice.orchestrator.api.TaskRequest;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Schedules, and what became of their latest slots. */
public final class ScheduleTable {
    private static final int KEPT_FIRINGS = 10;

    private final Handle handle;

    ScheduleTable(Handle handle) {
        this.handle = handle;
    }

    /** No slot up to {@code handledUntil} fires, wherever the clock is set. */
    public record Schedule(
            long id,
            String cron,
            ZoneId zone,
            String title,
            TaskRequest request,
            List<ChosenAgentAndModel> choices,
            Instant handledUntil,
            @Nullable String lastTask) {}

    public Schedule insert(
            String cron,
            ZoneId zone,
            String title,
            TaskRequest request,
            List<ChosenAgentAndModel> choices,
            Instant now) {
        long id = handle.select(
                        "INSERT INTO schedules (cron, zone, title, handled_until, request, choices) VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                        cron,
                        zone.getId(),
                        title,
                        now.toEpochMilli(),
                        Json.write(request),
                        Json.write(choices))
                .mapTo(long.class)
                .one();
        return new Schedule(id, cron, zone, title, request, choices, now, null);
    }

    /** Slots up to {@code now} count as handled, so that new times do not fire for the past. */
    public void update(
            long id,
            String cron,
            ZoneId zone,
            String title,
            TaskRequest request,
            List<ChosenAgentAndModel> choices,
            Instant now) {
        handle.execute(
                "UPDATE schedules SET cron = ?, zone = ?, title = ?, handled_until = max(handled_until, ?), request = ?, choices = ? WHERE id = ?",
                cron,
                zone.getId(),
                title,
                now.toEpochMilli(),
                Json.write(request),
                Json.write(choices),
                id);
    }

    public List<Schedule> all() {
        return handle.createQuery("SELECT * FROM schedules ORDER BY id")
                .map((row, context) -> new Schedule(
                        row.getLong("id"),
                        row.getString("cron"),
                        ZoneId.of(row.getString("zone")),
                        row.getString("title"),
                        Json.read(row.getString("request"), TaskRequest.class),
                        List.of(Json.read(row.getString("choices"), ChosenAgentAndModel[].class)),
                        Instant.ofEpochMilli(row.getLong("handled_until")),
                        row.getString("last_task")))
                .list();
    }

    public boolean any() {
        return handle.createQuery("SELECT EXISTS (SELECT 1 FROM schedules)")
                .mapTo(boolean.class)
                .one();
    }

    public void remove(long id) {
        handle.execute("DELETE FROM schedules WHERE id = ?", id);
    }

    /** Takes a slot. False, with nothing changed, if it or a later one is taken, or if the schedule is gone. */
    public boolean take(long id, Firing firing) {
        long slot = firing.slot().toEpochMilli();
        int advanced = handle.execute(
                "UPDATE schedules SET handled_until = ?, last_task = coalesce(?, last_task) WHERE id = ? AND handled_until < ?",
                slot,
                firing.task(),
                id,
                slot);
        if (advanced == 0) {
            return false;
        }
        handle.execute(
                "INSERT INTO firings VALUES (?, ?, ?, ?, ?, ?)",
                id,
                slot,
                firing.outcome(),
                firing.task(),
                firing.reason(),
                firing.pageReason());
        handle.execute("""
                DELETE FROM firings WHERE schedule_id = ? AND slot NOT IN
                (SELECT slot FROM firings WHERE schedule_id = ? ORDER BY slot DESC LIMIT ?)""", id, id, KEPT_FIRINGS);
        return true;
    }

    /** Newest first. */
    public List<Firing> firings(long id) {
        return handle.select("SELECT * FROM firings WHERE schedule_id = ? ORDER BY slot DESC", id)
                .map((row, context) -> new Firing(
                        Instant.ofEpochMilli(row.getLong("slot")),
                        row.getString("outcome"),
                        row.getString("task_id"),
                        row.getString("reason"),
                        row.getString("page_reason")))
                .list();
    }
}
