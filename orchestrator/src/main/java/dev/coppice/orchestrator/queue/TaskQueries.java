package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.orchestrator.task.TurnTimeSpan;
import dev.coppice.worker.output.TerminalText;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Looks tasks up. Every call blocks, and refuses an id that names nothing. */
public final class TaskQueries {
    private static final int MOST_UNREVIEWED = 100;

    private final TaskStore store;
    private final ToDoubleFunction<AttemptId> runningCost;
    private final Function<@Nullable String, Optional<String>> delay;

    /** {@code delay} says why a pool, or with null this machine, starts nothing. It must not block. */
    public TaskQueries(TaskStore store, Function<@Nullable String, Optional<String>> delay) {
        this(store, delay, id -> 0);
    }

    /** {@code runningCost} gives what an attempt's running turn has cost so far. It must not block either. */
    public TaskQueries(
            TaskStore store,
            Function<@Nullable String, Optional<String>> delay,
            ToDoubleFunction<AttemptId> runningCost) {
        this.runningCost = runningCost;
        this.store = store;
        this.delay = delay;
    }

    /** Takes a task's id or an attempt's. */
    public TaskJson get(String id) {
        return view(task(id));
    }

    public Task task(String id) {
        return store.read(tables -> find(tables, reference(id)));
    }

    /** Leaves out the ids that name nothing. */
    public List<Task> existing(List<Long> ids) {
        return store.read(tables ->
                ids.stream().flatMap(id -> tables.tasks().find(id).stream()).toList());
    }

    /** Takes an attempt's id, or a task's where it has only one. */
    public Attempt attempt(String id) {
        return only(task(id), reference(id));
    }

    /** Whether the attempt, or all of the task, has ended. */
    public boolean hasEnded(String id) {
        TaskReference reference = reference(id);
        Task task = task(id);
        return reference.attempt() == null
                ? task.ended()
                : task.attempts(reference).stream().allMatch(Attempt::ended);
    }

    /** What is on record of how an attempt's result came about. An experiment counts from its round's start. */
    public ResultLineage lineage(String id) {
        return store.read(tables -> {
            Task task = find(tables, reference(id));
            Attempt attempt = only(task, reference(id));
            return task.experiment(attempt).isPresent()
                    ? ResultLineage.of(task.source().repo(), task.baseOf(attempt), List.of())
                    : tables.landings().lineage(task, attempt);
        });
    }

    public List<TaskJson> list(TaskFilter filter) {
        return list(filter, List.of(), List.of());
    }

    /** Counts the tasks of {@code also} as part of the filter's group, and leaves out those of {@code except}. */
    public List<TaskJson> list(TaskFilter filter, Collection<Long> also, Collection<Long> except) {
        return store.read(tables -> tables.tasks().list(filter, also, except)).stream()
                .map(this::view)
                .toList();
    }

    /** The newest tasks of a repository that wait for review. */
    public List<TaskJson> unreviewed(String repo) {
        return list(new TaskFilter(TaskStatus.REVIEW, null, repo, MOST_UNREVIEWED, null));
    }

    /** What runs, and what ended after {@code since}. */
    public List<TurnTimeSpan> spans(Instant since, int limit) {
        return store.read(tables -> tables.activity().spans(since, limit));
    }

    /** Tasks that failed after {@code since} and left no branch, until they are dismissed. */
    public List<TaskJson> failures(Instant since, int limit) {
        return views(tables -> tables.activity().failures(since, limit));
    }

    /** Tasks whose agent changed nothing and ended on a question, until they are answered or discarded. */
    public List<TaskJson> questions(Instant since, int limit) {
        return views(tables -> tables.activity().questions(since, limit));
    }

    /** Of all {@link #failures}, the latest first. */
    public List<Long> failureIds(Instant since) {
        return store.read(tables -> tables.activity().failures(since, Integer.MAX_VALUE));
    }

    /** Of all {@link #questions}. */
    public Set<Long> questionIds(Instant since) {
        return Set.copyOf(store.read(tables -> tables.activity().questions(since, Integer.MAX_VALUE)));
    }

    public List<TaskJson> endings(Instant since, int limit) {
        return views(tables -> tables.activity().endings(since, limit));
    }

    private List<TaskJson> views(Function<Tables, List<Long>> ids) {
        return store
                .read(tables ->
                        ids.apply(tables).stream().map(tables.tasks()::get).toList())
                .stream()
                .map(this::view)
                .toList();
    }

    public Map<TaskStatus, Integer> counts() {
        return store.read(tables -> tables.tasks().counts());
    }

    public List<String> repos() {
        return store.read(tables -> tables.tasks().repos());
    }

    public List<String> recentRepos() {
        return store.read(tables -> tables.tasks().recentRepos());
    }

    public Set<Long> unfinishedIds() {
        return store.read(tables -> tables.tasks().unfinishedIds());
    }

    public List<Attempt> attemptsIn(StateName state) {
        return store.read(tables -> tables.attempts().in(state));
    }

    public TaskJson view(Task task) {
        return TaskJsonMapper.of(
                task,
                delay.apply(task.options().request().on()).orElse(null),
                store.now().toInstant(),
                runningCost);
    }

    public static TaskReference reference(String id) {
        return TaskReference.parse(id)
                .orElseThrow(() -> Refusal.badInput("'" + TerminalText.line(id, 40)
                        + "' is not an id; name a task like 12, or an attempt like 12.1"));
    }

    static Task find(Tables tables, TaskReference reference) {
        return tables.tasks()
                .find(reference.task())
                .filter(task -> !task.attempts(reference).isEmpty())
                .orElseThrow(() -> Refusal.notFound(UserMessage.of(
                        "there is no " + (reference.attempt() == null ? "task " : "attempt ") + reference + "; ",
                        MessageTerms.TASK_LIST,
                        " shows what there is")));
    }

    static Attempt only(Task task, TaskReference reference) {
        List<Attempt> attempts = reference.attempt() == null ? task.results() : task.attempts(reference);
        if (attempts.size() > 1) {
            throw Refusal.badInput("task " + task.id() + " has " + attempts.size() + " attempts; name one, from "
                    + attempts.get(0).id() + " to "
                    + attempts.get(attempts.size() - 1).id());
        }
        return attempts.get(0);
    }
}
