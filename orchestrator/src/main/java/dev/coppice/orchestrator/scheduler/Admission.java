package dev.coppice.orchestrator.scheduler;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.AttemptTable;
import dev.coppice.orchestrator.store.NamedValueTable;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.machine.FreeMemory;
import dev.coppice.worker.spec.AmountFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether work may start. A pause, the daily cost cap, a full disk and too much to review hold every pool. A sandbox that
 * cannot start and a lack of memory hold only this machine.
 */
public final class Admission {
    private static final String PAUSED = "paused";
    private static final String CAP_ANNOUNCED = "daily-cap-announced";
    private static final String CAP_WAIVED = "daily-cap-waived";
    private static final String SANDBOX_ANNOUNCED = "obstacle-announced";
    private static final String DISK_ANNOUNCED = "low-disk-announced";
    private static final String MEMORY_ANNOUNCED = "low-memory-announced";
    private static final long MOST_MEMORY_BY_DEFAULT = 1L << 30;
    private static final Duration MEMORY_NOTICE_AFTER = Duration.ofMinutes(10);

    private final DailySpending spending;
    private final LongSupplier freeBytes;
    private final Supplier<FreeMemory> memory;
    private @Nullable Instant memoryShortSince;
    private volatile Optional<String> allHeld = Optional.empty();
    private volatile Optional<String> machineHeld = Optional.empty();
    private volatile Optional<String> newTasksHeld = Optional.empty();

    /** What may start. */
    public enum Admitted {
        ALL,
        ONLY_STARTED_TASKS,
        NOTHING
    }

    /** {@code freeBytes} are those of the data folder, which also takes the workers' logs and results. */
    public Admission(DailySpending spending, LongSupplier freeBytes, Supplier<FreeMemory> memory) {
        this.memory = memory;
        this.spending = spending;
        this.freeBytes = freeBytes;
    }

    /** Why a pool, or with null this machine, was held back when last decided. Does not block. */
    public Optional<String> reason(@Nullable String pool) {
        return allHeld.or(() -> pool == null ? machineHeld : Optional.empty()).or(() -> newTasksHeld);
    }

    /** Why the queue waits for the user, if it did when last decided. */
    Optional<String> needsUser() {
        return allHeld.or(() -> newTasksHeld);
    }

    /** For a pool of workers. */
    public Admitted decide(TaskTransaction transaction, Config config) {
        Tables tables = transaction.tables();
        Optional<String> before = reason(null);
        Optional<String> lowDisk = announced(
                transaction,
                DISK_ANNOUNCED,
                lowDisk(config).filter(reason -> tables.attempts().anyQueued()));
        allHeld = tables.values()
                .get(PAUSED)
                .map(mark -> "the queue is paused until you resume it")
                .or(() -> overDailyCap(transaction, config))
                .or(() -> lowDisk);
        newTasksHeld = Optional.ofNullable(config.maxUnreviewed())
                .filter(cap -> tables.tasks().count(TaskStatus.REVIEW)
                                + tables.attempts().tasksUnderWay()
                        >= cap)
                .map(cap -> "maxUnreviewed allows " + cap + " results at a time; accept or discard one");
        if (!before.equals(reason(null))) {
            transaction.queueChanged();
        }
        return allHeld.isPresent()
                ? Admitted.NOTHING
                : newTasksHeld.isPresent() ? Admitted.ONLY_STARTED_TASKS : Admitted.ALL;
    }

    /** For this machine. {@code problem} is why no sandbox starts, if so. */
    Admitted decideHere(TaskTransaction transaction, Config config, Optional<String> problem) {
        Optional<String> lowMemory = lowMemory(transaction, config);
        Optional<String> held =
                announced(transaction, SANDBOX_ANNOUNCED, problem).or(() -> lowMemory);
        if (!held.equals(machineHeld)) {
            machineHeld = held;
            transaction.queueChanged();
        }
        Admitted admitted = decide(transaction, config);
        return held.isPresent() ? Admitted.NOTHING : admitted;
    }

    /** Memory comes and goes, so the user is told only when it has kept the queue idle for a while. */
    private Optional<String> lowMemory(TaskTransaction transaction, Config config) {
        FreeMemory free = memory.get();
        long least = config.minFreeMemory() == null
                ? Math.min(free.total() / 10, MOST_MEMORY_BY_DEFAULT)
                : config.minFreeMemory().bytes();
        Optional<String> reason = free.available() >= least
                ? Optional.empty()
                : Optional.of("nothing starts while less than " + AmountFormat.size(least)
                        + " of memory is free; close a program, or lower minFreeMemory");
        AttemptTable attempts = transaction.tables().attempts();
        boolean idle = reason.isPresent()
                && attempts.anyQueuedHere()
                && attempts.runningHere().isEmpty();
        Instant since = requireNonNullElse(memoryShortSince, transaction.now());
        memoryShortSince = idle ? since : null;
        announced(
                transaction,
                MEMORY_ANNOUNCED,
                reason.filter(any -> idle && !since.plus(MEMORY_NOTICE_AFTER).isAfter(transaction.now())));
        return reason;
    }

    /** Tells the user once each time that the reason appears. */
    private static Optional<String> announced(TaskTransaction transaction, String mark, Optional<String> reason) {
        NamedValueTable values = transaction.tables().values();
        if (reason.isEmpty()) {
            values.clear(mark);
        } else if (values.set(mark, "yes")) {
            transaction.publish(new TaskEvent.HeldBack(null, reason.get()));
        }
        return reason;
    }

    double spentOn(Tables tables, LocalDate day) {
        return spending.on(tables.spending(), day);
    }

    long freeBytes() {
        return freeBytes.getAsLong();
    }

    Optional<String> lowDisk(Config config) {
        long least = config.minFreeDisk().bytes();
        return freeBytes() >= least
                ? Optional.empty()
                : Optional.of("the queue is paused, as less than " + AmountFormat.size(least)
                        + " of disk is free; `coppice clean` may help, or lower minFreeDisk");
    }

    private Optional<String> overDailyCap(TaskTransaction transaction, Config config) {
        NamedValueTable values = transaction.tables().values();
        LocalDate today = transaction.localNow().toLocalDate();
        Double cap = config.dailyCost();
        String todaysCap = today + " " + cap;
        if (cap == null
                || values.get(CAP_WAIVED).equals(Optional.of(todaysCap))
                || spentOn(transaction.tables(), today) < cap) {
            return Optional.empty();
        }
        String reason = "the queue is paused until midnight, as today's cap of " + AmountFormat.dollars(cap)
                + " is spent; resume the queue to lift the cap for today";
        if (values.set(CAP_ANNOUNCED, todaysCap)) {
            transaction.publish(new TaskEvent.HeldBack(null, reason + " (`coppice resume`)"));
        }
        return Optional.of(reason);
    }

    static boolean isPaused(Tables tables) {
        return tables.values().get(PAUSED).isPresent();
    }

    static void pause(TaskTransaction transaction) {
        transaction.tables().values().set(PAUSED, "by the user");
    }

    /** Also lifts a daily cap that was reached, for that day and amount. Says whether there was anything to lift. */
    boolean resume(TaskTransaction transaction, Config config) {
        NamedValueTable values = transaction.tables().values();
        boolean capped = overDailyCap(transaction, config).isPresent();
        boolean paused = isPaused(transaction.tables());
        values.clear(PAUSED);
        if (capped) {
            values.get(CAP_ANNOUNCED).ifPresent(cap -> values.set(CAP_WAIVED, cap));
        }
        return paused || capped;
    }
}
