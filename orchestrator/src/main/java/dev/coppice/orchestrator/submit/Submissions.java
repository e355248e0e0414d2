package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.BatchRequest;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.tasks.TaskListReader;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks requests and queues them. A request that is refused leaves nothing behind. Every call blocks. */
public final class Submissions {
    private static final int MOST_ATTEMPTS_AT_ONCE = 20_000;
    private static final int MOST_TEXT_AT_ONCE = 8 << 20;
    private static final String PREVIOUS = "previous";
    private static final String LEFT_OUT =
            "your uncommitted changes are not in the base, so the agent will not see them; if it should, start from your uncommitted work (--dirty)";

    private final TaskStore store;
    private final TaskQueries tasks;
    private final ConfigLoader settings;
    private final TaskSecretStore secretStore;
    private final TaskRefs refs;
    private final Supplier<Optional<SandboxProblem>> sandboxProblem;
    private final UnaryOperator<TaskRequest> issues;

    public Submissions(
            TaskStore store,
            TaskQueries tasks,
            ConfigLoader settings,
            TaskSecretStore secretStore,
            TaskRefs refs,
            Supplier<Optional<SandboxProblem>> sandboxProblem) {
        this(store, tasks, settings, secretStore, refs, sandboxProblem, request -> {
            throw Refusal.badInput(
                    "an issue cannot be scheduled, since anyone may have changed it by then; label it, or add it now");
        });
    }

    private Submissions(
            TaskStore store,
            TaskQueries tasks,
            ConfigLoader settings,
            TaskSecretStore secretStore,
            TaskRefs refs,
            Supplier<Optional<SandboxProblem>> sandboxProblem,
            UnaryOperator<TaskRequest> issues) {
        this.issues = issues;
        this.refs = refs;
        this.store = store;
        this.tasks = tasks;
        this.settings = settings;
        this.secretStore = secretStore;
        this.sandboxProblem = sandboxProblem;
    }

    /** Takes requests that name an issue too. {@code reader} gives them its prompt and its {@link IssueReference}. */
    public Submissions withIssues(UnaryOperator<TaskRequest> reader) {
        return new Submissions(store, tasks, settings, secretStore, refs, sandboxProblem, reader);
    }

    /** {@code follows} is the index of an earlier task of the same list, which has no id yet. */
    private record Checked(NewTask task, @Nullable Integer follows) {}

    public TaskJson submit(TaskRequest request) {
        return submit(request, List.of(), (tables, id) -> {});
    }

    /** {@code alongside} gets the new task's id inside the transaction, and can undo it by throwing. Agents among {@code kept} keep their accounts. */
    public TaskJson submit(TaskRequest request, List<ChosenAgentAndModel> kept, BiConsumer<Tables, Long> alongside) {
        return submit(List.of(new TaskListReader.Entry("", request)), request, null, kept, alongside)
                .get(0);
    }

    /** A repeat under the same {@code key} queues nothing, and returns the task as it is now. */
    public TaskJson submitOnce(TaskRequest request, @Nullable String key) {
        IdempotencyKey once = key == null ? null : IdempotencyKey.of(key, request);
        return submit(List.of(new TaskListReader.Entry("", request)), request, once, List.of(), (tables, id) -> {})
                .get(0);
    }

    /** All or nothing. */
    public List<TaskJson> submitOnce(BatchRequest batch, @Nullable String key) {
        String file = RequestTextRules.text(requireNonNullElse(batch.file(), "the list"), "the file's name", 4096);
        TaskRequest defaults = requireNonNullElse(batch.defaults(), TaskRequest.of(Map.of()));
        Path folder = file.startsWith("/")
                ? Path.of(file).resolveSibling("")
                : Path.of(requireNonNullElse(defaults.repo(), "/"));
        List<TaskListReader.Entry> entries = TaskListReader.read(file, requireNonNullElse(batch.text(), "")).stream()
                .map(entry -> new TaskListReader.Entry(
                        entry.where() + ": ",
                        withRepoFrom(folder, entry.request()).over(defaults)))
                .toList();
        return submit(
                entries, defaults, key == null ? null : IdempotencyKey.of(key, batch), List.of(), (tables, id) -> {});
    }

    /** Refuses what {@link #submit} would refuse as bad input, and queues nothing. */
    public NewTask check(TaskRequest request) {
        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            NewTaskBuilder checker = new NewTaskBuilder(
                    settings, secretStore.secretsFor(request.environment()), temporaryRefs, List.of());
            return check(checker, new TaskListReader.Entry("", request), request, List.of())
                    .task();
        }
    }

    private TaskRequest withRepoFrom(Path folder, TaskRequest request) {
        if (request.repo() == null) {
            return request;
        }
        String repo = RequestTextRules.text(request.repo(), "the repository's path", 4096);
        Path path =
                HomeSettings.resolve(repo.startsWith("~") ? settings.folders().home() : folder, repo);
        return TaskRequest.of(Map.of("repo", path.toString())).over(request);
    }

    private List<TaskJson> submit(
            List<TaskListReader.Entry> entries,
            TaskRequest defaults,
            @Nullable IdempotencyKey key,
            List<ChosenAgentAndModel> kept,
            BiConsumer<Tables, Long> alongside) {
        TaskSecrets secrets = secretStore.secretsFor(defaults.environment());
        List<Task> earlier = key == null ? List.of() : store.read(key::earlier);
        if (!earlier.isEmpty()) {
            // The server that took the first request may have died, and the keys that came with it.
            earlier.stream().filter(task -> !task.ended()).forEach(task -> secretStore.keep(task.id(), secrets));
            return earlier.stream().map(tasks::view).toList();
        }
        NewTaskBuilder checker;
        List<Task> queued;
        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            checker = new NewTaskBuilder(settings, secrets, temporaryRefs, kept);
            List<Checked> checked = checkAll(checker, entries, defaults);
            requireSandbox(checked);
            queued = refs.holding(() -> {
                checked.stream()
                        .map(one -> one.task().source())
                        .filter(TaskBase::settled)
                        .distinct()
                        .forEach(this::pin);
                return store(checked, key, secrets, alongside);
            });
        }
        return warned(queued, checker);
    }

    private List<Task> store(
            List<Checked> checked,
            @Nullable IdempotencyKey key,
            TaskSecrets secrets,
            BiConsumer<Tables, Long> alongside) {
        return store.change(transaction -> {
            // Asked again, since a twin of this request may have passed it meanwhile.
            List<Task> twins = key == null ? List.of() : key.earlier(transaction.tables());
            if (!twins.isEmpty()) {
                return twins;
            }
            List<Task> inserted = new ArrayList<>();
            for (Checked one : checked) {
                Task task = insert(
                        transaction,
                        one.follows() == null
                                ? one.task()
                                : one.task().after(inserted.get(one.follows()).id()));
                alongside.accept(transaction.tables(), task.id());
                if (key != null) {
                    key.remember(transaction.tables(), task.id());
                }
                secretStore.keep(task.id(), secrets);
                inserted.add(task);
            }
            return inserted;
        });
    }

    private void requireSandbox(List<Checked> checked) {
        if (checked.stream().anyMatch(one -> one.task().options().request().on() == null)) {
            sandboxProblem.get().ifPresent(problem -> {
                throw Refusal.unavailable(problem.line());
            });
        }
    }

    private List<Checked> checkAll(NewTaskBuilder checker, List<TaskListReader.Entry> entries, TaskRequest defaults) {
        List<Checked> checked = new ArrayList<>();
        long attempts = 0;
        long text = 0;
        for (TaskListReader.Entry entry : entries) {
            Checked one = check(checker, entry, defaults, checked);
            attempts += one.task().choices().size();
            text += textOf(one.task());
            if (attempts > MOST_ATTEMPTS_AT_ONCE || text > MOST_TEXT_AT_ONCE) {
                throw Refusal.badInput(entry.where() + "at most " + MOST_ATTEMPTS_AT_ONCE + " attempts and "
                        + MOST_TEXT_AT_ONCE + " characters of prompts and commands are queued at once; send fewer");
            }
            checked.add(one);
        }
        return checked;
    }

    /** Defaults, templates and repeats make this far more than the request's own size. */
    private static long textOf(NewTask task) {
        return Stream.of(
                        Stream.of(
                                task.prompt(),
                                task.options().request().setup(),
                                task.options().request().check()),
                        task.options().allow().stream(),
                        task.choices().stream().map(ChosenAgentAndModel::script))
                .flatMap(texts -> texts.filter(Objects::nonNull))
                .mapToLong(String::length)
                .sum();
    }

    private List<TaskJson> warned(List<Task> queued, NewTaskBuilder checker) {
        List<Task> behind = queued.stream()
                .filter(task -> task.source().after() == null && checker.leavesOutChanges(task.source()))
                .toList();
        if (behind.isEmpty()) {
            return queued.stream().map(tasks::view).toList();
        }
        store.apply(transaction -> behind.forEach(task -> transaction.warn(task, LEFT_OUT)));
        return queued.stream().map(task -> tasks.get(Long.toString(task.id()))).toList();
    }

    private Checked check(
            NewTaskBuilder checker, TaskListReader.Entry entry, TaskRequest defaults, List<Checked> earlier) {
        try {
            Checked checked = link(checker, entry, earlier);
            String repo = entry.request().repo();
            if (repo != null && !repo.equals(defaults.repo())) {
                checker.requireRepository(repo, checked.task().source().repo());
            }
            return checked;
        } catch (Refusal refusal) {
            throw refusal.at(entry.where());
        } catch (IOException e) {
            throw Refusal.unavailable(
                    entry.where() + "cannot read the repository (" + e.getMessage() + "); check it with `git status`");
        }
    }

    private Checked link(NewTaskBuilder checker, TaskListReader.Entry entry, List<Checked> earlier) throws IOException {
        TaskRequest request =
                checker.withTemplate(entry.request().issue() == null ? entry.request() : issues.apply(entry.request()));
        String after = request.after();
        if (after == null) {
            return new Checked(checker.check(request, null), null);
        }
        if (entry.where().isEmpty() || TaskReference.parse(after).isPresent()) {
            return new Checked(
                    checker.check(request, tasks.task(after).source().followedAs(TaskQueries.reference(after))), null);
        }
        int index = after.equals(PREVIOUS)
                ? earlier.size() - 1
                : earlier.stream().map(one -> one.task().title()).toList().lastIndexOf(after);
        if (index < 0 && !after.equals(PREVIOUS)) {
            throw Refusal.badInput("no earlier task has the title '" + TerminalText.line(after, 80)
                    + "'; set `after` to a title, an id or `previous`");
        }
        // The first task of a list that is one chain has nothing to wait for.
        return index < 0
                ? new Checked(checker.check(request, null), null)
                : new Checked(
                        checker.check(
                                request, earlier.get(index).task().source().followedAs(null)),
                        index);
    }

    private void pin(TaskBase source) {
        try {
            refs.pin(source.repo(), source.base());
        } catch (IOException e) {
            throw Refusal.unavailable("cannot write to " + source.repo() + " (" + e.getMessage()
                    + "); check its permissions and the disk");
        }
    }

    private static Task insert(TaskTransaction transaction, NewTask task) {
        long id = transaction.tables().tasks().insert(task, transaction.now());
        // A loop queues its own attempts, round by round.
        if (task.options().goal() == null) {
            transaction.save(
                    id,
                    IntStream.range(0, task.choices().size())
                            .mapToObj(index -> Attempt.queued(
                                    new AttemptId(id, index + 1),
                                    task.choices().get(index),
                                    task.options().plan()))
                            .toList());
        }
        transaction.publish(new TaskEvent.Submitted(id));
        return transaction.task(id);
    }
}
