package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.change.Lineage;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Group;
import dev.coppice.orchestrator.task.Reference;
import dev.coppice.orchestrator.task.Span;
import dev.coppice.orchestrator.task.State;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Work;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Looks tasks up. Every call blocks, and refuses an id that names nothing. */
public final class Tasks {
    private static final int MOST_UNREVIEWED = 100;

    private final Ledger ledger;
    private final Gate gate;

    public Tasks(Ledger ledger, Gate gate) {
        this.ledger = ledger;
        this.gate = gate;
    }

    /** Takes a task's id or an attempt's. */
    public TaskJson get(String id) {
        return view(task(id));
    }

    public Task task(String id) {
        return ledger.read(tables -> find(tables, reference(id)));
    }

    /** Takes an attempt's id, or a task's where it has only one. */
    public Attempt attempt(String id) {
        return only(task(id), reference(id));
    }

    /** Whether the attempt, or all of the task, has ended. */
    public boolean hasEnded(String id) {
        return task(id).attempts(reference(id)).stream()
                .allMatch(attempt -> attempt.state().ended());
    }

    /** What is on record of how an attempt's result came about. An experiment counts from its round's start. */
    public Lineage lineage(String id) {
        return ledger.read(tables -> {
            Task task = find(tables, reference(id));
            Attempt attempt = only(task, reference(id));
            return task.experiment(attempt).isPresent()
                    ? Lineage.of(task.source().repo(), task.baseOf(attempt), List.of())
                    : tables.landings().lineage(task, attempt);
        });
    }

    /** The names of the secrets in an attempt's commits, and in those of the results that it follows. */
    public Set<String> leakedSecrets(String id) {
        Set<String> leaked = new TreeSet<>();
        Optional.ofNullable(attempt(id).findings().work()).ifPresent(work -> leaked.addAll(work.leakedSecrets()));
        for (Task later = task(id); later.source().after() != null; ) {
            Reference after = later.source().after();
            String base = later.source().base();
            later = task(after.toString());
            List<Work> works = later.attempts(after).stream()
                    .flatMap(earlier -> Stream.ofNullable(earlier.findings().work()))
                    .toList();
            // If a reply has moved the one that was followed, it may be any.
            boolean known = works.stream().anyMatch(work -> work.commit().equals(base));
            works.stream()
                    .filter(work -> !known || work.commit().equals(base))
                    .forEach(work -> leaked.addAll(work.leakedSecrets()));
        }
        return leaked;
    }

    public List<TaskJson> list(TaskFilter filter) {
        return ledger.read(tables -> tables.tasks().list(filter)).stream()
                .map(this::view)
                .toList();
    }

    /** The newest tasks of a repository that wait for review. */
    public List<TaskJson> unreviewed(String repo) {
        return list(new TaskFilter(Group.REVIEW, repo, MOST_UNREVIEWED, null));
    }

    /** What runs, and what ended after {@code since}. */
    public List<Span> spans(Instant since, int limit) {
        return ledger.read(tables -> tables.activity().spans(since, limit));
    }

    /** Tasks that failed after {@code since} and left no branch, until they are dismissed. */
    public List<TaskJson> failures(Instant since, int limit) {
        return views(tables -> tables.activity().failures(since, limit));
    }

    public List<TaskJson> endings(Instant since, int limit) {
        return views(tables -> tables.activity().endings(since, limit));
    }

    private List<TaskJson> views(Function<Tables, List<Long>> ids) {
        return ledger
                .read(tables ->
                        ids.apply(tables).stream().map(tables.tasks()::get).toList())
                .stream()
                .map(this::view)
                .toList();
    }

    public Map<Group, Integer> counts() {
        return ledger.read(tables -> tables.tasks().counts());
    }

    public List<String> recentRepos() {
        return ledger.read(tables -> tables.tasks().recentRepos());
    }

    public List<Attempt> attemptsIn(State state) {
        return ledger.read(tables -> tables.attempts().in(state));
    }

    /** Those that run, and that the user wants ended. */
    public List<Attempt> cancelling() {
        return ledger.read(tables -> tables.attempts().cancelling());
    }

    /** Those that no worker has. */
    public List<Attempt> runningHere() {
        return ledger.read(tables -> tables.attempts().runningHere());
    }

    TaskJson view(Task task) {
        return TaskViews.of(task, gate.reasonFor(task.options().on()));
    }

    public static Reference reference(String id) {
        return Reference.parse(id)
                .orElseThrow(() -> Refusal.badInput("'" + TerminalText.line(id, 40)
                        + "' is not an id; name a task like 12, or an attempt like 12.1"));
    }

    static Task find(Tables tables, Reference reference) {
        return tables.tasks()
                .find(reference.task())
                .filter(task -> !task.attempts(reference).isEmpty())
                .orElseThrow(
                        () -> Refusal.notFound("there is no " + (reference.attempt() == null ? "task " : "attempt ")
                                + reference + "; `coppice list` shows what there is"));
    }

    static Attempt only(Task task, Reference reference) {
        List<Attempt> attempts = reference.attempt() == null ? task.results() : task.attempts(reference);
        if (attempts.size() > 1) {
            throw Refusal.badInput("task " + task.id() + " has " + attempts.size() + " attempts; name one, from "
                    + attempts.get(0).id() + " to "
                    + attempts.get(attempts.size() - 1).id());
        }
        return attempts.get(0);
    }
}
