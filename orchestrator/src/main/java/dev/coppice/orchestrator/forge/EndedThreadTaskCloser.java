package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.landing.PushedBranchRecords;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out whether a thread is over, and then cancels and closes its task. Blocks. */
record EndedThreadTaskCloser(
        TaskStore store,
        LandingService landings,
        ConnectedForgeProject connection,
        FollowedTask followed,
        ForgeThreadUpdater notes,
        ThreadCommentText text) {
    private static final String LABEL_REMOVED = "the label was removed";

    /** Returns whether it is over. */
    boolean take(Forge.@Nullable Issue issue, Forge.@Nullable PullRequest pull) throws IOException {
        ForgeThread thread = notes.thread();
        String reason = thread.ending();
        Long label = thread.label();
        if (reason == null) {
            reason = reason(issue, pull);
            if (reason == null) {
                return false;
            }
            if (issue != null && !reason.equals(LABEL_REMOVED)) {
                // A label that is there by now is for this task, and starts no other.
                label = labelling(issue).orElse(label);
            }
        }
        end(reason, label);
        return true;
    }

    private @Nullable String reason(Forge.@Nullable Issue issue, Forge.@Nullable PullRequest pull) throws IOException {
        Task task = followed.task();
        if (pull != null && pull.state() != Forge.PullRequest.State.OPEN) {
            return "the pull request was " + pull.state().name().toLowerCase(Locale.ROOT);
        } else if (notes.thread().issue() != null && (issue == null || !issue.open())) {
            return "the issue was closed";
        } else if (issue != null && lostLabel(issue)) {
            return LABEL_REMOVED;
        } else if (followed.reviewIs(ReviewState.DISCARDED)) {
            return "its result was discarded";
        }
        return pull == null && task.attempts().stream().anyMatch(one -> task.reviewIs(one, ReviewState.ACCEPTED))
                ? "its result was accepted without a pull request"
                : null;
    }

    /** Also if it has been added again since the last poll. */
    private boolean lostLabel(Forge.Issue issue) throws IOException {
        Long own = notes.thread().label();
        return own != null
                && (!issue.has(connection.settings().labelName())
                        || labelling(issue).orElse(own) > own);
    }

    private Optional<Long> labelling(Forge.Issue issue) throws IOException {
        String label = connection.settings().labelName();
        return issue.has(label)
                ? connection.forge().labelling(issue, label).map(Forge.Labelling::id)
                : Optional.empty();
    }

    private void end(String reason, @Nullable Long label) throws IOException {
        long id = followed.task().id();
        if (followed.busy()) {
            store.apply(transaction -> {
                notes.save(transaction, thread -> thread.labelled(label).endedBy(reason, true));
                transaction.cancel(new TaskReference(id, null), reason);
            });
            landings.cancel(Long.toString(id));
            return;
        }
        PushedBranch pushed = followed.pushed();
        store.apply(transaction -> {
            notes.save(transaction, thread -> thread.labelled(label).endedBy(reason, false));
            notes.show(transaction, text.ending(reason));
            if (pushed != null) {
                PushedBranchRecords.close(transaction, pushed, reason);
            }
            transaction.tables().tasks().setReviewed(id, true);
            transaction.taskChanged(id);
        });
        if (pushed != null) {
            connection.git().forget(pushed.name());
        }
    }
}
