package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.spec.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a user does to tasks that exist. Every call blocks. */
public final class TaskControls {
    private static final int MOST_ATTEMPTS_WITH_RETRIES = 1000;

    private final TaskStore store;
    private final TaskQueries tasks;
    private final TaskSecretStore secretStore;

    public TaskControls(TaskStore store, TaskQueries tasks, TaskSecretStore secretStore) {
        this.store = store;
        this.tasks = tasks;
        this.secretStore = secretStore;
    }

    /** Cancelling what has ended changes nothing. */
    public TaskJson cancel(String id) {
        TaskReference reference = TaskQueries.reference(id);
        return tasks.view(store.change(transaction -> {
            long task = TaskQueries.find(transaction.tables(), reference).id();
            transaction.cancel(reference, AttemptTransitions.CANCELLED_BY_USER);
            return transaction.task(task);
        }));
    }

    /** Takes failures that left nothing to review off the top of the board. */
    public void dismiss(List<String> ids) {
        store.apply(transaction -> {
            ids.stream()
                    .map(id -> TaskQueries.find(transaction.tables(), TaskQueries.reference(id)))
                    .filter(task -> task.group() == TaskStatus.FINISHED)
                    .forEach(task -> transaction.tables().tasks().setReviewed(task.id(), true));
            transaction.queueChanged();
        });
    }

    /** Adds a fresh attempt like the one named, or for a task, one for each of its different agents. */
    public TaskJson retry(String id, Map<String, String> environment) {
        TaskReference reference = TaskQueries.reference(id);
        secretStore.renew(tasks.task(id).id(), environment);
        return tasks.view(store.change(transaction -> {
            Task task = TaskQueries.find(transaction.tables(), reference);
            if (task.options().goal() != null) {
                throw Refusal.badInput(UserMessage.of(
                        "a loop is not retried; start another with ",
                        MessageTerms.IMPROVE,
                        ", and its branch as ",
                        MessageTerms.BASE,
                        " to go on from it"));
            }
            List<Attempt> old = task.attempts(reference);
            old.forEach(attempt -> task.requireIdle(attempt, "retry"));
            List<Attempt> fresh = new ArrayList<>();
            old.stream()
                    .map(attempt -> environment.isEmpty()
                            ? attempt.choice()
                            : attempt.choice().withAnyKey())
                    .distinct()
                    .forEach(choice -> fresh.add(Attempt.queued(
                            new AttemptId(task.id(), task.attempts().size() + fresh.size() + 1),
                            choice,
                            task.options().plan())));
            if (task.attempts().size() + fresh.size() > MOST_ATTEMPTS_WITH_RETRIES) {
                throw Refusal.badInput("a task can have at most " + MOST_ATTEMPTS_WITH_RETRIES
                        + " attempts with its retries; queue a new one");
            }
            transaction.tables().tasks().setReviewed(task.id(), false);
            return reopen(transaction, task, fresh);
        }));
    }

    /** Continues an attempt, once its turn has ended. With {@code approve}, its plan is carried out, and {@code text} may be empty. */
    public TaskJson reply(String id, String text, boolean approve, Map<String, String> environment) {
        return reply(id, text, approve ? TurnKind.APPROVAL : TurnKind.REPLY, null, environment, transaction -> {});
    }

    /** A reply that fails unless its turn merges {@code commit}. */
    public TaskJson askToMerge(String id, TurnKind kind, String text, String commit) {
        return reply(id, text, kind, commit, transaction -> {});
    }

    /** {@code alongside} runs in the transaction that stores the reply. */
    public TaskJson reply(
            String id, String text, TurnKind kind, @Nullable String merge, Consumer<TaskTransaction> alongside) {
        return reply(id, text, kind, merge, Map.of(), alongside);
    }

    private TaskJson reply(
            String id,
            String text,
            TurnKind kind,
            @Nullable String merge,
            Map<String, String> environment,
            Consumer<TaskTransaction> alongside) {
        boolean approve = kind == TurnKind.APPROVAL;
        TaskReference reference = TaskQueries.reference(id);
        if (!approve || !text.isBlank()) {
            RequestTextRules.prompt(text, "the reply");
        }
        secretStore.renew(tasks.task(id).id(), environment);
        return tasks.view(store.change(transaction -> {
            Task task = TaskQueries.find(transaction.tables(), reference);
            Attempt attempt = TaskQueries.only(task, reference);
            if (task.experiment(attempt).isPresent()) {
                throw Refusal.badInput(
                        attempt.id() + " is an experiment of a loop; reply to its result, " + task.id() + ".1");
            }
            if (!attempt.ended()
                    && kind == TurnKind.REPLY
                    && merge == null
                    && task.options().goal() == null
                    && attempt.stopReason().isEmpty()) {
                Attempt kept = AttemptTransitions.keepReply(attempt, text);
                RequestTextRules.prompt(kept.turn().nextReply(), "the reply, with those that wait before it,");
                transaction.save(kept);
                alongside.accept(transaction);
                return transaction.task(task.id());
            }
            task.requireIdle(attempt, "reply");

            if (approve && attempt.plan().isEmpty()) {
                throw Refusal.badInput(UserMessage.of(
                        attempt.id() + " has no plan to approve, as it ended as "
                                + attempt.state().name() + "; ",
                        MessageTerms.PLAIN_REPLY));
            }
            // The replying shell's key takes the place only of one that was refused.
            Attempt keyed = attempt.turn().endedAs(Ending.KEY_REFUSED) && !environment.isEmpty()
                    ? attempt.with(attempt.choice().withAnyKey())
                    : attempt;
            Task reopened = reopen(transaction, task, List.of(AttemptTransitions.reply(keyed, kind, text, merge)));
            alongside.accept(transaction);
            return reopened;
        }));
    }

    static Task reopen(TaskTransaction transaction, Task task, List<Attempt> attempts) {
        transaction.save(task.id(), attempts);
        transaction.publish(new TaskEvent.Reopened(task.id()));
        return transaction.task(task.id());
    }
}
