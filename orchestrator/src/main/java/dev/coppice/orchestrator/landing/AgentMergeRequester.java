package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.ChangeFinder;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has an attempt's agent merge the target into its branch. Blocks. */
public final class AgentMergeRequester {
    private static final String CONFLICT =
            "%s has moved on, and your work conflicts with it. Run `git merge %s`, resolve every conflict so that the intent of both sides is kept, and commit the merge. Do not rebase.";

    private final TaskQueries tasks;
    private final TaskControls controls;
    private final ReviewRecorder reviews;
    private final TaskRepositoryOpener repositories;
    private final TaskRefs refs;
    private final ConfigLoader settings;

    public AgentMergeRequester(
            TaskQueries tasks,
            TaskControls controls,
            ReviewRecorder reviews,
            TaskRepositoryOpener repositories,
            TaskRefs refs,
            ConfigLoader settings) {
        this.tasks = tasks;
        this.controls = controls;
        this.reviews = reviews;
        this.repositories = repositories;
        this.refs = refs;
        this.settings = settings;
    }

    public TaskJson handOver(String name, @Nullable String into) throws IOException {
        ReviewJson failed = tasks.task(name)
                .review(tasks.attempt(name))
                .filter(review -> review.is(ReviewState.CHECK_FAILED))
                .orElse(null);
        return handOver(name, into, TurnKind.REPLY, failed);
    }

    /** For a pull request to {@code target}, whose branch conflicts with {@code commit} of the remote's {@code branch}. */
    public void askToMerge(
            AttemptId id, String target, String branch, String commit, Consumer<TaskTransaction> alongside)
            throws IOException {
        Task task = tasks.task(id.toString());
        requireAgent(task.attempt(id), "resolve a conflict", commit);
        reviews.setTarget(id, new LandingTarget(target, null, commit));
        refs.pin(task.source().repo(), commit);
        controls.reply(id.toString(), CONFLICT.formatted(branch, commit), TurnKind.REPLY, commit, alongside);
    }

    private void requireAgent(Attempt attempt, String job, String commit) {
        if (settings.latest().definition(attempt.choice().agent()).script()) {
            throw Refusal.badInput(UserMessage.of(
                    "a script cannot be asked to " + job + "; give it one that does: ",
                    MessageTerms.reply(attempt.id().toString()),
                    " 'git merge " + commit + "; ...'"));
        }
    }

    /** For the landing queue. */
    void repair(LandingBatch.Entry entry) throws IOException {
        handOver(
                entry.attempt().toString(),
                entry.target(),
                TurnKind.MERGE,
                entry.review().is(ReviewState.CONFLICT) ? null : entry.review());
    }

    /** {@code failed} is a check's or hook's outcome on the merged result; null for a conflict. */
    private TaskJson handOver(String name, @Nullable String into, TurnKind kind, @Nullable ReviewJson failed)
            throws IOException {
        Task task = tasks.task(name);
        Attempt attempt = tasks.attempt(name);
        SavedWork work = ResultToLand.workOf(task, attempt);
        String target = repositories.target(task, attempt, into);
        String id = attempt.id().toString();
        String commit;
        try (ScratchMerger merger = repositories.merger(task)) {
            commit = commitToMerge(merger, task, attempt, work, target);
            reviews.setTarget(attempt.id(), new LandingTarget(target, null, commit));
            refs.pin(task.source().repo(), commit);
        }
        requireAgent(attempt, failed == null ? "resolve a conflict" : "mend that", commit);
        String text = failed == null
                ? CONFLICT.formatted(target, commit)
                : "Your work fails once it is merged with " + target + ". Run `git merge " + commit
                        + "`, then fix the cause without weakening any check. Do not rebase. The output ended:\n\n"
                        + requireNonNullElse(failed.output(), failed.message());
        return controls.askToMerge(id, kind, text, commit);
    }

    /**
     * The target's tip, if git would merge that from the same start as a landing. Otherwise the target's files with that
     * start as a further parent, so that the agent meets the landing's conflicts and no others.
     */
    private String commitToMerge(ScratchMerger merger, Task task, Attempt attempt, SavedWork work, String target)
            throws IOException {
        RepositoryWriter repository = repositories.writer(task);
        String tip = repository.tip(target).orElseThrow();
        Change change =
                new ChangeFinder(merger, tasks.lineage(attempt.id().toString()), repository.requireTip(work)).to(tip);
        if (requireNonNull(change.merge()).sameAsGit()) {
            return tip;
        }
        List<String> parents = Stream.concat(Stream.of(tip), change.start().parents().stream())
                .distinct()
                .toList();
        String commit = merger.commit(
                merger.treeOf(tip),
                parents,
                "Take the files of " + target + " as the base of " + attempt.id() + "\n",
                settings.current().author().gitVariables());
        merger.keep(commit, parents);
        return commit;
    }
}
