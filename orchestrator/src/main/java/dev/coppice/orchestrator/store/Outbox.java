package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskJson;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Events that the user should hear of, and what each channel is still owed. An event is written with the change that
 * it reports, then routed to the channels of that moment. A delivery's row lasts until it succeeds. Channels appear
 * only as opaque keys. Every method blocks.
 */
public final class Outbox {

    /** Its id is the same for every channel and every try. */
    public record Event(
            String id,
            String name,
            @Nullable TaskJson task,
            @Nullable String text,
            Instant createdAt) {}

    /**
     * An event that a channel has not taken yet.
     *
     * @param heldUntil before this, the receiver wants no message at all
     */
    public record Delivery(
            long seq,
            String channel,
            String id,
            String event,
            @Nullable String taskId,
            Instant createdAt,
            int tries,
            Instant dueAt,
            Instant heldUntil,
            boolean givenUp,
            @Nullable String error) {}

    private record Unrouted(long seq, String event) {}

    private static final String ONE_DELIVERY = " WHERE channel = ? AND seq = ?";

    private final Database database;

    public Outbox(Database database) {
        this.database = database;
    }

    /** Call this in the transaction of the change, so that neither exists without the other. */
    public static void add(Handle handle, String event, @Nullable TaskJson task, @Nullable String text, Instant now) {
        handle.createUpdate("""
                        INSERT INTO outbox (id, event, task_id, task, text, created_at)
                        VALUES (:id, :event, :taskId, :task, :text, :now)""")
                .bind("id", UUID.randomUUID().toString())
                .bind("event", event)
                .bind("taskId", task == null ? null : task.id())
                .bind("task", task == null ? null : Json.write(task))
                .bind("text", text)
                .bind("now", now.toEpochMilli())
                .execute();
    }

    /** As {@link #add}, for an event that only one channel is owed. */
    static void addFor(Handle handle, String channel, String event, String text, Instant now) {
        add(handle, event, null, text, now);
        handle.execute("UPDATE outbox SET routed = 1 WHERE seq = last_insert_rowid()");
        handle.execute("INSERT INTO deliveries (seq, channel) VALUES (last_insert_rowid(), ?)", channel);
    }

    /** Makes each new event owed to the channels that {@code routing} gives for its name. */
    public void route(Supplier<Function<String, Collection<String>>> routing) {
        List<Unrouted> events = database.withHandle(
                handle -> handle.createQuery("SELECT seq, event FROM outbox WHERE routed = 0 ORDER BY seq")
                        .map((row, context) -> new Unrouted(row.getLong("seq"), row.getString("event")))
                        .list());
        if (events.isEmpty()) {
            return;
        }
        // Asked only now, so that no event is newer than the channels that it is matched with.
        Function<String, Collection<String>> channelsFor = routing.get();
        transaction(handle -> {
            for (Unrouted event : events) {
                handle.execute("UPDATE outbox SET routed = 1 WHERE seq = ?", event.seq());
                for (String channel : channelsFor.apply(event.event())) {
                    handle.execute(
                            "INSERT OR IGNORE INTO deliveries (seq, channel) VALUES (?, ?)", event.seq(), channel);
                }
            }
        });
    }

    /** What a channel could send next, oldest first. Untried events go in order, so only the first of them counts. */
    public List<Delivery> pending(String channel) {
        return deliveries(channel, """
                given_up = 0 AND (tries > 0 OR seq = (
                    SELECT seq FROM deliveries WHERE channel = :channel AND tries = 0 ORDER BY seq LIMIT 1))""");
    }

    /** What has failed at least once and has not arrived since, oldest first. */
    public List<Delivery> failed(String channel) {
        return deliveries(channel, "tries > 0");
    }

    private List<Delivery> deliveries(String channel, String condition) {
        String query = """
                SELECT deliveries.*, id, event, task_id, created_at
                FROM deliveries JOIN outbox USING (seq) WHERE channel = :channel AND\s""" + condition + " ORDER BY seq";
        return database.withHandle(handle -> handle.createQuery(query)
                .bind("channel", channel)
                .map((row, context) -> new Delivery(
                        row.getLong("seq"),
                        channel,
                        row.getString("id"),
                        row.getString("event"),
                        row.getString("task_id"),
                        Instant.ofEpochMilli(row.getLong("created_at")),
                        row.getInt("tries"),
                        Instant.ofEpochMilli(row.getLong("due_at")),
                        Instant.ofEpochMilli(row.getLong("held_until")),
                        row.getBoolean("given_up"),
                        row.getString("error")))
                .list());
    }

    public Event event(Delivery delivery) {
        return database.withHandle(handle -> handle.select(
                        "SELECT task, text FROM outbox WHERE seq = ?", delivery.seq())
                .map((row, context) -> {
                    String task = row.getString("task");
                    return new Event(
                            delivery.id(),
                            delivery.event(),
                            task == null ? null : Json.read(task, TaskJson.class),
                            row.getString("text"),
                            delivery.createdAt());
                })
                .one());
    }

    public void delivered(Delivery delivery) {
        execute("DELETE FROM deliveries" + ONE_DELIVERY, delivery.channel(), delivery.seq());
    }

    public void retryLater(Delivery delivery, String error, Instant dueAt, Instant heldUntil) {
        execute(
                "UPDATE deliveries SET tries = tries + 1, error = ?, due_at = ?, held_until = ?" + ONE_DELIVERY,
                error,
                dueAt.toEpochMilli(),
                heldUntil.toEpochMilli(),
                delivery.channel(),
                delivery.seq());
    }

    public void giveUp(Delivery delivery, String error) {
        execute(
                "UPDATE deliveries SET tries = tries + 1, error = ?, given_up = 1" + ONE_DELIVERY,
                error,
                delivery.channel(),
                delivery.seq());
    }

    /** Ends the back-off of a channel that may work again. A wait that the receiver asked for stays. */
    public void retryNow(String channel) {
        execute("UPDATE deliveries SET due_at = 0 WHERE channel = ? AND due_at > 0", channel);
    }

    /** Forgets events from before {@code cutoff}, except those that a channel in {@code inUse} is still owed. */
    public void prune(Instant cutoff, List<String> inUse) {
        transaction(handle -> {
            handle.execute("""
                    DELETE FROM deliveries
                    WHERE seq IN (SELECT seq FROM outbox WHERE created_at < ?)
                    AND (given_up = 1 OR channel NOT IN (SELECT value FROM json_each(?)))""", cutoff.toEpochMilli(), Json.write(inUse));
            handle.execute(
                    "DELETE FROM outbox WHERE routed = 1 AND created_at < ? AND seq NOT IN (SELECT seq FROM deliveries)",
                    cutoff.toEpochMilli());
        });
    }

    private void execute(String statement, Object... arguments) {
        database.withHandle(handle -> handle.execute(statement, arguments));
    }

    private void transaction(Consumer<Handle> work) {
        database.withHandle(handle -> {
            handle.useTransaction(work::accept);
            return true;
        });
    }
}
