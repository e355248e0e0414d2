package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.ForgeThreadTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.PushedBranch;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Stores what has been done for a thread together with the comment or turn that does it, so a crash repeats nothing. Blocks. */
final class ForgeThreadUpdater {
    private final TaskStore store;
    private final FollowedTask followed;
    private ForgeThread thread;

    /** Reads the thread after its task, so that it has all that was stored with the task's state. */
    ForgeThreadUpdater(TaskStore store, FollowedTask followed) {
        this.store = store;
        this.followed = followed;
        thread = store.read(tables -> tables.forges().ofTask(followed.task().id()))
                .orElseThrow();
    }

    ForgeThread thread() {
        return thread;
    }

    boolean has(String key) {
        return thread.handled().contains(key);
    }

    void add(List<String> keys) {
        store.apply(transaction -> save(transaction, stored -> stored.handling(keys)));
    }

    /** For the transaction that stores a turn which answers {@code keys}. */
    Consumer<TaskTransaction> withTurn(List<String> keys) {
        AttemptId id = followed.attempt().id();
        return transaction -> {
            int turn = transaction.task(id.task()).attempt(id).turn().number();
            save(transaction, stored -> stored.handling(keys).handling(List.of(asked(turn))));
        };
    }

    /** Whether the latest turn came from the forge, and not from the user here. */
    boolean askedForLatestTurn() {
        return has(asked(followed.attempt().sinceUser().get(0).number()));
    }

    private String asked(int turn) {
        return "asked:" + followed.attempt().id() + ":" + turn;
    }

    /** Whether the user has cancelled the push of the latest turn. */
    boolean pushWasCancelled() {
        return has(cancelledPush(followed.attempt()));
    }

    static String cancelledPush(Attempt attempt) {
        return "cancelled:" + attempt.id() + ":" + attempt.turn().number();
    }

    /** A comment of its own, which unlike an edit notifies people. Once for each {@code key}. */
    void tell(String key, String comment) {
        if (!has(key)) {
            PushedBranch.Followed pull = followed.pullRequest();
            Forge.Place place = pull == null ? statusPlace() : new Forge.Place(pull.number(), true);
            store.apply(transaction -> {
                save(transaction, stored -> stored.handling(List.of(key)));
                OutgoingForgeComments.add(
                        transaction,
                        thread.project(),
                        new OutgoingForgeComments.Post(place, UUID.randomUUID().toString(), comment));
            });
        }
    }

    void show(String status) {
        if (!status.equals(thread.status())) {
            store.apply(transaction -> show(transaction, status));
        }
    }

    void show(TaskTransaction transaction, String status) {
        save(transaction, stored -> stored.showing(status));
        OutgoingForgeComments.add(
                transaction, thread.project(), new OutgoingForgeComments.Post(statusPlace(), thread.key(), status));
    }

    private Forge.Place statusPlace() {
        return thread.issue() == null
                ? new Forge.Place(requireNonNull(followed.pullRequest()).number(), true)
                : new Forge.Place(thread.issue(), false);
    }

    /** Changes what is stored, which a cancel or a new task may have changed since it was read. */
    void save(TaskTransaction transaction, UnaryOperator<ForgeThread> change) {
        ForgeThreadTable table = transaction.tables().forges();
        thread = change.apply(table.ofTask(followed.task().id()).orElseThrow());
        table.save(thread);
    }
}
