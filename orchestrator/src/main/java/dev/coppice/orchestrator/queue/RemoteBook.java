package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.config.Config;
import dev.coppice.orchestrator.store.AttemptTable;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.store.QueueTables;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.store.TaskTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Job;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queue's side of workers: what they may take, who has what, and what came of it. Every call blocks. */
public final class RemoteBook {
    /** Enough that free slots need not wait for the next offer. */
    private static final int OFFERS_A_POOL = 16;

    private static final String REMOTE_BOOT = "worker";

    private final Ledger ledger;
    private final Gate gate;
    private volatile boolean offering = true;

    public RemoteBook(Ledger ledger, Gate gate) {
        this.ledger = ledger;
        this.gate = gate;
    }

    public <T> T read(Function<FleetTables, T> question) {
        return ledger.read(tables -> question.apply(tables.fleet()));
    }

    public void write(Consumer<FleetTables> change) {
        ledger.apply(transaction -> {
            change.accept(transaction.tables().fleet());
            transaction.queueChanged();
        });
    }

    /** A random value that stays the same for this database. */
    public String constant(String name) {
        return ledger.change(transaction -> {
            QueueTables queue = transaction.tables().queue();
            String value = queue.mark(name)
                    .orElseGet(() -> UUID.randomUUID().toString().replace("-", ""));
            queue.setMark(name, value);
            return value;
        });
    }

    public Map<String, Integer> queuedByPool() {
        return ledger.read(tables -> tables.attempts().queuedByPool());
    }

    /** In a transaction, so that no claim is still under way when it returns. */
    public void stopOffering() {
        ledger.apply(transaction -> offering = false);
    }

    /** The attempts that may start now. They stay queued until a worker takes them. */
    public List<Attempt> offers(Config config) {
        return ledger.change(transaction -> transaction.tables().attempts().queuedByPool().keySet().stream()
                .flatMap(pool -> offers(transaction, config, pool).stream())
                .toList());
    }

    /** Temporal hands jobs out in no strict order, so only those of the highest priority are offered together. */
    private List<Attempt> offers(Transaction transaction, Config config, String pool) {
        UsageLimits.holdBack(transaction);
        Gate.Opening opening = gate.look(transaction, config, gate.lastObstacle());
        AttemptTable attempts = transaction.tables().attempts();
        List<Attempt> line = opening == Gate.Opening.NOTHING || !offering
                ? List.of()
                : attempts.next(pool, Claims.agentsAtCap(attempts, config), opening == Gate.Opening.ALL, OFFERS_A_POOL);
        TaskTable tasks = transaction.tables().tasks();
        return line.stream()
                .takeWhile(attempt -> tasks.priority(attempt.id().task())
                        == tasks.priority(line.get(0).id().task()))
                .toList();
    }

    /** Starts the job's attempt, if that is still on offer. */
    public boolean claim(Job job, String commission, Config config) {
        return ledger.change(transaction -> {
            Optional<Attempt> offered = offers(transaction, config, job.pool()).stream()
                    .filter(attempt -> attempt.id().equals(job.attempt())
                            && attempt.instruction().turn() == job.turn())
                    .findFirst();
            offered.ifPresent(attempt -> {
                transaction.tables().fleet().insert(job, commission);
                transaction.save(attempt.start(REMOTE_BOOT).enter(Phase.PREPARE, null, transaction.now()));
            });
            return offered.isPresent();
        });
    }

    /** Whether a result of this job would still be the attempt's newest. */
    public boolean isCurrent(Job job) {
        return ledger.read(tables -> isCurrent(tables, job.id()));
    }

    /** Whether its work is still wanted, if only beside the branch because a reply has come since. */
    public boolean isAwaited(Job job) {
        return ledger.read(
                tables -> isAwaited(tables, tables.fleet().find(job.id()).orElseThrow()));
    }

    private static boolean isCurrent(Tables tables, String id) {
        Job job = tables.fleet().find(id).orElseThrow();
        return job.standing() == Job.Standing.OPEN
                || (isAwaited(tables, job)
                        && tables.tasks()
                                        .get(job.attempt().task())
                                        .attempt(job.attempt())
                                        .instruction()
                                        .turn()
                                == job.turn());
    }

    private static boolean isAwaited(Tables tables, Job job) {
        if (job.standing() != Job.Standing.LOST || job.isCheck()) {
            return job.standing() == Job.Standing.OPEN;
        }
        Task task = tables.tasks().get(job.attempt().task());
        Attempt attempt = task.attempt(job.attempt());
        return task.review(attempt).isEmpty() && task.experiment(attempt).isEmpty();
    }

    public void progressed(Job job, Phase phase, @Nullable Instant deadline) {
        ledger.apply(transaction -> {
            if (standing(transaction, job) == Job.Standing.OPEN) {
                transaction.save(attempt(transaction, job).enter(phase, deadline, transaction.now()));
            }
        });
    }

    public void spending(Job job, double costUsd) {
        gate.running(job.attempt(), costUsd);
    }

    public void finish(Job job, AttemptResult result) {
        ledger.apply(transaction -> {
            if (standing(transaction, job) == Job.Standing.OPEN) {
                Claims.finish(transaction, gate, job.attempt(), result);
            } else if (isCurrent(transaction.tables(), job.id())) {
                Attempt before = attempt(transaction, job);
                Attempt after = before.deliveredLate(result);
                Claims.charge(transaction, before, after);
                transaction.tables().attempts().save(after);
                transaction.tables().tasks().setReviewed(job.attempt().task(), false);
                transaction.save(job.attempt().task(), List.of());
            }
            transaction.tables().fleet().mark(job.id(), Job.Standing.CLOSED);
        });
    }

    /** Ends a job that a newer turn has overtaken. */
    public void overtaken(Job job, Optional<String> warning) {
        ledger.apply(transaction -> {
            warning.ifPresent(text -> transaction
                    .tables()
                    .attempts()
                    .save(attempt(transaction, job).warned(text)));
            transaction.save(job.attempt().task(), List.of());
            transaction.tables().fleet().mark(job.id(), Job.Standing.CLOSED);
        });
    }

    public void lose(Job job, String reason) {
        ledger.apply(transaction -> {
            if (standing(transaction, job) == Job.Standing.OPEN) {
                transaction.tables().fleet().mark(job.id(), Job.Standing.LOST);
                Claims.finish(transaction, gate, job.attempt(), AttemptResult.of(Ending.INTERRUPTED, reason));
            }
        });
    }

    private static Job.Standing standing(Transaction transaction, Job job) {
        return transaction.tables().fleet().find(job.id()).orElseThrow().standing();
    }

    private static Attempt attempt(Transaction transaction, Job job) {
        return transaction.task(job.attempt().task()).attempt(job.attempt());
    }
}
