package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.QueueJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Group;
import dev.coppice.orchestrator.task.Reference;
import dev.coppice.orchestrator.task.State;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.Stock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a user does to tasks that exist. Every call blocks. */
public final class Controls {
    private static final int MOST_ATTEMPTS_WITH_RETRIES = 1000;

    private final Ledger ledger;
    private final Tasks tasks;
    private final Keyring keyring;
    private final Gate gate;
    private final Settings settings;
    private final Supplier<Stock> stock;

    public Controls(Ledger ledger, Tasks tasks, Keyring keyring, Gate gate, Settings settings, Supplier<Stock> stock) {
        this.stock = stock;
        this.gate = gate;
        this.settings = settings;
        this.ledger = ledger;
        this.tasks = tasks;
        this.keyring = keyring;
    }

    public QueueJson queue() {
        Stock ready = stock.get();
        return ledger.read(tables -> new QueueJson(
                Gate.isPaused(tables),
                gate.lastReason(),
                tables.attempts().count(State.RUNNING),
                tables.attempts().count(State.QUEUED),
                tables.attempts().count(State.WAITING),
                gate.spent(tables.queue(), ledger.now().toLocalDate()),
                tables.disk().bytes() + ready.bytes(),
                Gate.freeBytes(settings.folders()),
                ready.trees()));
    }

    /** What runs goes on to its end. */
    public QueueJson pause() {
        return steer(Gate::pause);
    }

    /** With no pause or daily cap to lift, it tries at once what waits for a usage limit or a key. */
    public QueueJson resume() {
        return steer(transaction -> {
            if (!gate.resume(transaction, settings.current())) {
                UsageLimits.expireAll(transaction);
                transaction.tables().attempts().in(State.WAITING).stream()
                        // A loop that waits for its round must keep its deadline.
                        .filter(attempt -> {
                            Task task = transaction.task(attempt.id().task());
                            return !task.steers(attempt) || task.experimentsHaveEnded();
                        })
                        .forEach(attempt -> transaction.save(attempt.wake()));
            }
        });
    }

    private QueueJson steer(Consumer<Transaction> change) {
        ledger.apply(transaction -> {
            change.accept(transaction);
            gate.look(transaction, settings.current(), gate.lastObstacle());
            transaction.queueChanged();
        });
        return queue();
    }

    /** Cancelling what has ended changes nothing. */
    public TaskJson cancel(String id) {
        Reference reference = Tasks.reference(id);
        return tasks.view(ledger.change(transaction -> {
            Task task = Tasks.find(transaction.tables(), reference);
            List<Attempt> named = task.attempts(reference);
            return transaction.save(
                    task.id(),
                    (named.stream().anyMatch(task::steers) ? task.attempts() : named)
                            .stream()
                                    .filter(attempt -> !attempt.state().ended())
                                    .map(attempt -> attempt.cancel(Attempt.CANCELLED, transaction.now()))
                                    .toList());
        }));
    }

    /** Takes failures that left nothing to review off the top of the board. */
    public void dismiss(List<String> ids) {
        ledger.apply(transaction -> {
            ids.stream()
                    .map(id -> Tasks.find(transaction.tables(), Tasks.reference(id)))
                    .filter(task -> task.group() == Group.FINISHED)
                    .forEach(task -> transaction.tables().tasks().setReviewed(task.id(), true));
            transaction.queueChanged();
        });
    }

    /** Adds a fresh attempt like the one named, or for a task, one for each of its different agents. */
    public TaskJson retry(String id, Map<String, String> environment) {
        Reference reference = Tasks.reference(id);
        keyring.renew(tasks.task(id).id(), environment);
        return tasks.view(ledger.change(transaction -> {
            Task task = Tasks.find(transaction.tables(), reference);
            if (task.options().goal() != null) {
                throw Refusal.badInput(
                        "a loop is not retried; start another with `coppice improve`, and --base its branch to go on from it");
            }
            List<Attempt> old = task.attempts(reference);
            old.forEach(attempt -> ReviewBook.requireIdle(task, attempt, "retry"));
            List<Attempt> fresh = new ArrayList<>();
            old.stream()
                    .map(Attempt::contender)
                    .distinct()
                    .forEach(contender -> fresh.add(Attempt.queued(
                            new AttemptId(task.id(), task.attempts().size() + fresh.size() + 1),
                            contender,
                            task.options().plan())));
            if (task.attempts().size() + fresh.size() > MOST_ATTEMPTS_WITH_RETRIES) {
                throw Refusal.badInput("a task can have at most " + MOST_ATTEMPTS_WITH_RETRIES
                        + " attempts with its retries; queue a new one");
            }
            return reopen(transaction, task, fresh);
        }));
    }

    /** Continues an ended attempt. With {@code approve}, its plan is carried out, and {@code text} may be empty. */
    public TaskJson reply(String id, String text, boolean approve, Map<String, String> environment) {
        return reply(id, text, approve, null, environment);
    }

    /** A reply that fails unless its turn merges {@code commit}. */
    public TaskJson askToMerge(String id, String text, String commit) {
        return reply(id, text, false, commit, Map.of());
    }

    private TaskJson reply(
            String id, String text, boolean approve, @Nullable String merge, Map<String, String> environment) {
        Reference reference = Tasks.reference(id);
        if (!approve || !text.isBlank()) {
            Inputs.prompt(text, "the reply");
        }
        keyring.renew(tasks.task(id).id(), environment);
        return tasks.view(ledger.change(transaction -> {
            Task task = Tasks.find(transaction.tables(), reference);
            Attempt attempt = Tasks.only(task, reference);
            if (task.experiment(attempt).isPresent()) {
                throw Refusal.badInput(
                        attempt.id() + " is an experiment of a loop; reply to its result, " + task.id() + ".1");
            }
            ReviewBook.requireIdle(task, attempt, "reply");
            transaction.tables().reviews().clear(attempt.id());
            if (approve && attempt.state() != State.PLANNED) {
                throw Refusal.badInput(attempt.id() + " has no plan to approve, as it ended as "
                        + attempt.state().label() + "; reply without --approve");
            }
            return reopen(transaction, task, List.of(attempt.reply(text, approve, merge)));
        }));
    }

    private static Task reopen(Transaction transaction, Task task, List<Attempt> attempts) {
        transaction.tables().tasks().setReviewed(task.id(), false);
        Task reopened = transaction.save(task.id(), attempts);
        if (!reopened.source().settled()) {
            transaction.settle(reopened);
        }
        return transaction.task(task.id());
    }
}
