package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.TaskJson;
import java.time.Instant;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The tables, for the length of one call of {@link Database}. */
public final class Tables {
    private final Handle handle;

    Tables(Handle handle) {
        this.handle = handle;
    }

    /** Grows with every row that is written, in any table. */
    public long changes() {
        return handle.select("SELECT total_changes()").mapTo(long.class).one();
    }

    public TaskTable tasks() {
        return new TaskTable(handle);
    }

    public RecentActivityQueries activity() {
        return new RecentActivityQueries(handle);
    }

    public AttemptTable attempts() {
        return new AttemptTable(handle);
    }

    public LoopTable loops() {
        return new LoopTable(handle);
    }

    public ReviewTable reviews() {
        return new ReviewTable(handle);
    }

    public EvidenceTables evidence() {
        return new EvidenceTables(handle);
    }

    public LandingAndCommitTables landings() {
        return new LandingAndCommitTables(handle);
    }

    public RefRetentionTables refs() {
        return new RefRetentionTables(handle);
    }

    public DiskUsageTable disk() {
        return new DiskUsageTable(handle);
    }

    public HoldTable holds() {
        return new HoldTable(handle);
    }

    public SpendingTable spending() {
        return new SpendingTable(handle);
    }

    public NamedValueTable values() {
        return new NamedValueTable(handle);
    }

    public PendingPullRequestTable pendingPullRequests() {
        return new PendingPullRequestTable(handle);
    }

    public LandingBatchTable batches() {
        return new LandingBatchTable(handle);
    }

    public PendingDigestTaskTable digest() {
        return new PendingDigestTaskTable(handle);
    }

    public FleetTables fleet() {
        return new FleetTables(handle);
    }

    public IdempotencyKeyTable submissions() {
        return new IdempotencyKeyTable(handle);
    }

    public ScheduleTable schedules() {
        return new ScheduleTable(handle);
    }

    public PushTable pushes() {
        return new PushTable(handle);
    }

    public ForgeThreadTable forges() {
        return new ForgeThreadTable(handle);
    }

    /** Puts a message for one channel into the outbox, in the same transaction as what it tells of. */
    public void send(String channel, String event, String text, Instant now) {
        Outbox.addFor(handle, channel, event, text, now);
    }

    /** Puts a notification into the outbox, in the same transaction as what it tells of. */
    public void announce(String event, @Nullable TaskJson task, @Nullable String text, Instant now) {
        Outbox.add(handle, event, task, text, now);
    }
}
