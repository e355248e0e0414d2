package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.ForgeConnection;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.landing.PushedBranches;
import dev.coppice.orchestrator.queue.TaskLookup;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares one task with its issue and pull request, and takes the next step. Whatever it does is stored with the note
 * that it was done, so a crash repeats nothing. Blocks.
 */
final class ThreadStep {
    private static final int MOST_PUSHES = 4;
    private static final String FAILED_CI = "ci:";
    private static final String CONFLICT = "conflict:";

    private final ThreadServices services;
    private final ForgeConnection connection;
    private final Forge forge;
    private final WriteAccess access;
    private ForgeThread thread;
    private final Task task;
    private final boolean busy;
    private final @Nullable PushedBranch pushed;
    private final PushedBranch.@Nullable Followed followed;
    private final Attempt attempt;
    private final ThreadText text;

    ThreadStep(ThreadServices services, ForgeConnection connection, WriteAccess access, ForgeThread thread) {
        this.services = services;
        this.connection = connection;
        this.forge = connection.forge();
        this.access = access;
        this.thread = thread;
        long id = requireNonNull(thread.task());
        // Read on both sides of the task, since a turn may end or a push may finish in between.
        boolean publishing = isPublishing(id);
        task = services.store().read(tables -> tables.tasks().get(id));
        busy = publishing
                || isPublishing(id)
                || !task.ended()
                || task.attempts().stream().anyMatch(one -> task.reviewIs(one, ReviewState.WORKING));
        pushed = services.branches().followed(id).orElse(null);
        followed = pushed == null ? null : pushed.followed();
        attempt = pushed == null ? best(task) : task.attempt(pushed.attempt());
        text = new ThreadText(connection.text(), task, attempt);
    }

    private static Attempt best(Task task) {
        List<Attempt> kept = task.results().stream()
                .filter(one -> !task.reviewIs(one, ReviewState.DISCARDED))
                .toList();
        return task.best(kept.isEmpty() ? task.results() : kept);
    }

    private boolean isPublishing(long id) {
        return services.handover().reviews().publications().contains(id);
    }

    /** {@code labelled} are the open issues that have the label. */
    void take(List<Forge.Issue> labelled) throws IOException {
        Forge.Issue issue = issue(labelled).orElse(null);
        // After the issue, which a merge closes.
        Forge.PullRequest pull = followed == null ? null : forge.pullRequest(followed.number());
        String ending = thread.ending() == null ? ending(issue, pull) : thread.ending();
        if (ending != null) {
            end(ending, issue);
            return;
        }
        boolean working = busy || act(pull);
        show(text.status(working, followed == null ? null : followed.url()));
    }

    private Optional<Forge.Issue> issue(List<Forge.Issue> labelled) throws IOException {
        Long number = thread.issue();
        if (number == null) {
            return Optional.empty();
        }
        Optional<Forge.Issue> listed =
                labelled.stream().filter(issue -> issue.number() == number).findFirst();
        return listed.isPresent() ? listed : forge.issue(number);
    }

    private @Nullable String ending(Forge.@Nullable Issue issue, Forge.@Nullable PullRequest pull) {
        if (pull != null && pull.state() != Forge.PullRequest.State.OPEN) {
            return "the pull request was " + pull.state().name().toLowerCase(Locale.ROOT);
        } else if (thread.issue() != null && (issue == null || !issue.open())) {
            return "the issue was closed";
        } else if (issue != null
                && thread.label() != null
                && !issue.has(connection.settings().labelName())) {
            return "the label was removed";
        } else if (task.reviewIs(attempt, ReviewState.DISCARDED)) {
            return "its result was discarded";
        }
        return pull == null && task.attempts().stream().anyMatch(one -> task.reviewIs(one, ReviewState.ACCEPTED))
                ? "its result was accepted without a pull request"
                : null;
    }

    private void end(String reason, Forge.@Nullable Issue issue) throws IOException {
        String label = connection.settings().labelName();
        if (thread.ending() == null && issue != null && issue.has(label)) {
            // A label that is there by now is for this task, and starts no other.
            thread = thread.labelled(
                    forge.labelling(issue, label).map(Forge.Labelling::id).orElse(thread.label()));
        }
        if (busy) {
            services.store().apply(transaction -> {
                save(transaction, thread.endedBy(reason, true));
                transaction.cancel(TaskLookup.reference(Long.toString(task.id())), reason);
            });
            services.landings().cancel(Long.toString(task.id()));
            return;
        }
        services.store().apply(transaction -> {
            save(transaction, thread.endedBy(reason, false));
            post(
                    transaction,
                    statusPlace(),
                    thread.key(),
                    text.ending(reason, followed == null ? null : followed.url()));
            if (pushed != null) {
                PushedBranches.close(transaction, pushed, reason);
            }
            transaction.tables().tasks().setReviewed(task.id(), true);
            transaction.taskChanged(task.id());
        });
        if (pushed != null) {
            connection.git().forget(pushed.name());
        }
    }

    /** Returns whether it has started something. */
    private boolean act(Forge.@Nullable PullRequest pull) throws IOException {
        String turn = attempt.id() + ":" + attempt.turn().number();
        if (awaitsPush() && push(turn)) {
            return true;
        }
        text.outcome().ifPresent(outcome -> tell("turn:" + turn, outcome));
        List<Forge.Comment> comments = newComments();
        if (!comments.isEmpty()) {
            return reply(comments);
        }
        return pull != null
                && task.reviewIs(attempt, ReviewState.PULL_REQUEST)
                && (resolveConflict(pull) || repairCi(pull));
    }

    /** A reply that the user gave here is pushed only if the task asks for that. */
    private boolean awaitsPush() {
        boolean asked =
                thread.handled().contains(asked(attempt.sinceUser().get(0).number()));
        return attempt.is(StateName.DONE)
                && (asked || task.wantsPublishing())
                && task.review(attempt)
                        .filter(review -> review.landed() || review.is(ReviewState.DISCARDED))
                        .isEmpty();
    }

    private String asked(int turn) {
        return "asked:" + attempt.id() + ":" + turn;
    }

    /** Again after a failure, which may have been an outage. A hook's refusal is final. */
    private boolean push(String turn) throws IOException {
        String prefix = "push:" + turn + ":";
        long tries = thread.count(prefix);
        Optional<ReviewJson> last = task.review(attempt);
        if (last.isPresent() && (tries >= MOST_PUSHES || !last.get().is(ReviewState.BLOCKED))) {
            tell(
                    prefix + "failed",
                    text.problem("The result could not be pushed:", last.get().message()));
            return false;
        }
        try {
            Optional<String> conflict = takeIn();
            if (conflict.isPresent()) {
                return merge(requireNonNull(pushed).name(), conflict.get());
            }
            note(prefix + tries);
            services.landings().accept(attempt.id().toString(), Landings.AS_PULL_REQUEST);
            return true;
        } catch (Refusal refusal) {
            if (refusal.kind() == Refusal.Kind.UNAVAILABLE) {
                throw refusal;
            }
            tell(prefix + "failed", text.problem("The result could not be pushed:", refusal.getMessage()));
            return false;
        }
    }

    private List<Forge.Comment> newComments() throws IOException {
        List<Forge.Comment> all = new ArrayList<>();
        IssueReference issue = task.options().issue();
        if (issue != null && thread.issue() != null) {
            forge.comments(new Forge.Place(issue.number(), false)).stream()
                    .filter(comment -> comment.id() > issue.lastComment())
                    .forEach(all::add);
        }
        if (followed != null) {
            all.addAll(forge.comments(new Forge.Place(followed.number(), true)));
            all.addAll(forge.reviewComments(followed.number()));
        }
        return access.trusted(all.stream()
                .filter(comment -> comment.kind() != Forge.Comment.Kind.PLAIN || ForgePrompts.isCommand(comment))
                .filter(comment -> !thread.handled().contains(comment.key()))
                .toList());
    }

    private boolean reply(List<Forge.Comment> comments) throws IOException {
        List<String> keys = comments.stream().map(Forge.Comment::key).toList();

        boolean approve = attempt.plan().isPresent() && comments.stream().anyMatch(ForgePrompts::approves);
        String words = ForgePrompts.reply(comments);
        if (words.isEmpty() && !approve) {
            note(keys);
            tell(
                    "empty:" + keys.get(0),
                    "There is no plan to approve, and nothing else was asked. Write what to do after `/coppice`.");
            return false;
        }
        return ask(keys, approve ? TurnKind.APPROVAL : TurnKind.REPLY, words);
    }

    private boolean resolveConflict(Forge.PullRequest pull) throws IOException {
        if (!pull.mayConflict()) {
            return false;
        }
        String target =
                connection.git().requireBranch(connection.remotes().base().name(), pull.target());
        Optional<String> head = fetchBranch();
        return head.isPresent()
                && services.branches().conflict(task, head.get(), target)
                && takeIn().isEmpty()
                && merge(pull.target(), target);
    }

    private boolean merge(String branch, String commit) throws IOException {
        String key = CONFLICT + commit;
        if (!mayRepair(CONFLICT, key, "The pull request has a conflict")) {
            return false;
        }
        try {
            services.handover()
                    .askToMerge(attempt.id(), requireNonNull(pushed).target(), branch, commit, noteTurn(List.of(key)));
            return true;
        } catch (Refusal refusal) {
            tell(
                    "refused:" + key,
                    text.problem(
                            "The pull request has a conflict, which the agent cannot be asked to resolve:",
                            refusal.getMessage()));
            return false;
        }
    }

    private boolean repairCi(Forge.PullRequest pull) throws IOException {
        String key = FAILED_CI + pull.commit();
        if (thread.handled().contains(key) || thread.handled().contains("limit:" + FAILED_CI)) {
            return false;
        }
        List<Forge.FailedCheck> failed = forge.failedChecks(pull);
        // A forge may show the commit before the last push for a while.
        return !failed.isEmpty()
                && fetchBranch().equals(Optional.of(pull.commit()))
                && mayRepair(FAILED_CI, key, "CI fails")
                && ask(List.of(key), TurnKind.REPLY, ForgePrompts.failedChecks(failed));
    }

    private boolean mayRepair(String kind, String key, String what) {
        if (thread.handled().contains(key)) {
            return false;
        }
        int most = connection.settings().mostRepairs();
        if (thread.count(kind) >= most && most > 0) {
            tell(
                    "limit:" + kind,
                    what + ", and Coppice has reached its limit of " + most
                            + " for such repairs. A comment that begins with `/coppice` still goes to the agent.");
        }
        return thread.count(kind) < most;
    }

    private boolean ask(List<String> keys, TurnKind kind, String words) throws IOException {
        // A conflict with others' commits is resolved when the turn's result is pushed.
        takeIn();
        services.handover().controls().reply(attempt.id().toString(), words, kind, null, noteTurn(keys));
        return true;
    }

    private Consumer<TaskTransaction> noteTurn(List<String> keys) {
        return transaction -> {
            int turn = transaction.task(task.id()).attempt(attempt.id()).turn().number();
            save(transaction, thread.handling(keys).handling(List.of(asked(turn))));
        };
    }

    /** Builds on what others have pushed. Returns their commit if it conflicts. */
    private Optional<String> takeIn() throws IOException {
        Optional<String> theirs = fetchBranch();
        return theirs.isPresent()
                        && services.branches().takeIn(task, requireNonNull(pushed), theirs.get())
                                instanceof PushedBranches.Intake.Conflict
                ? theirs
                : Optional.empty();
    }

    private Optional<String> fetchBranch() throws IOException {
        return pushed == null
                ? Optional.empty()
                : connection.git().fetch(connection.remotes().push().name(), pushed.name());
    }

    /** A comment of its own, which unlike an edit notifies people. Once for each {@code key}. */
    private void tell(String key, String comment) {
        if (!thread.handled().contains(key)) {
            services.store().apply(transaction -> {
                save(transaction, thread.handling(List.of(key)));
                Forge.Place place = followed == null ? statusPlace() : new Forge.Place(followed.number(), true);
                post(transaction, place, UUID.randomUUID().toString(), comment);
            });
        }
    }

    private void show(String status) {
        if (!status.equals(thread.status())) {
            services.store().apply(transaction -> {
                save(transaction, thread.showing(status));
                post(transaction, statusPlace(), thread.key(), status);
            });
        }
    }

    private Forge.Place statusPlace() {
        return thread.issue() == null
                ? new Forge.Place(requireNonNull(followed).number(), true)
                : new Forge.Place(thread.issue(), false);
    }

    private void note(String key) {
        note(List.of(key));
    }

    private void note(List<String> keys) {
        services.store().apply(transaction -> save(transaction, thread.handling(keys)));
    }

    private void post(TaskTransaction transaction, Forge.Place place, String key, String comment) {
        ForgePosts.add(transaction, connection.key(), new ForgePosts.Post(place, key, comment));
    }

    private void save(TaskTransaction transaction, ForgeThread changed) {
        transaction.tables().forges().save(changed);
        thread = changed;
    }
}
