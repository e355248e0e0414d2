package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.PushedBranch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares one task with its issue and pull request, and takes the next step. Blocks. */
record ForgeThreadSynchronizer(
        LandingService landings,
        Forge forge,
        WriteAccessChecker access,
        FollowedTask followed,
        ThreadCommentText text,
        ForgeThreadUpdater notes,
        EndedThreadTaskCloser ending,
        PullRequestCommitImporter importer,
        ThreadTurnQueuer replies,
        PullRequestRepairer repairs) {
    private static final int MOST_PUSHES = 4;

    /** {@code labelled} are the open issues that have the label. */
    void take(List<Forge.Issue> labelled) throws IOException {
        Forge.Issue issue = issue(labelled).orElse(null);
        PushedBranch.Followed opened = followed.pullRequest();
        // After the issue, which a merge closes.
        Forge.PullRequest pull = opened == null ? null : forge.pullRequest(opened.number());
        if (!ending.take(issue, pull)) {
            notes.show(text.status(followed.busy() || act(pull)));
        }
    }

    private Optional<Forge.Issue> issue(List<Forge.Issue> labelled) throws IOException {
        Long number = notes.thread().issue();
        if (number == null) {
            return Optional.empty();
        }
        Optional<Forge.Issue> listed =
                labelled.stream().filter(issue -> issue.number() == number).findFirst();
        return listed.isPresent() ? listed : forge.issue(number);
    }

    /** Returns whether it has started something. */
    private boolean act(Forge.@Nullable PullRequest pull) throws IOException {
        String turn = followed.attempt().id() + ":" + followed.attempt().turn().number();
        if (awaitsPush() && push(turn)) {
            return true;
        }
        text.outcome().ifPresent(outcome -> notes.tell("turn:" + turn, outcome));
        List<Forge.Comment> comments = newComments();
        if (!comments.isEmpty()) {
            return reply(comments);
        }
        return pull != null && followed.reviewIs(ReviewState.PULL_REQUEST) && repairs.repair(pull);
    }

    /** A reply that the user gave here is pushed only if the task asks for that. */
    private boolean awaitsPush() {
        return followed.attempt().is(StateName.DONE)
                && (notes.askedForLatestTurn() || followed.task().wantsPublishing())
                && followed.task()
                        .review(followed.attempt())
                        .filter(review -> review.landed() || review.is(ReviewState.DISCARDED))
                        .isEmpty();
    }

    /** Again after a failure, which may have been an outage. A hook's refusal and the user's cancel are final. */
    private boolean push(String turn) throws IOException {
        String prefix = "push:" + turn + ":";
        long tries = notes.thread().count(prefix);
        ReviewJson last = followed.task().review(followed.attempt()).orElse(null);
        if (last != null && (!last.is(ReviewState.BLOCKED) || notes.pushWasCancelled())) {
            return notPushed(prefix, last.message());
        } else if (tries >= MOST_PUSHES) {
            return notPushed(prefix, last == null ? "the server stopped at each try" : last.message());
        }
        try {
            Optional<String> conflict = importer.takeIn();
            if (conflict.isPresent()) {
                String name = requireNonNull(followed.pushed()).name();
                return repairs.merge(name, conflict.get())
                        || notPushed(prefix, "it conflicts with what others pushed to " + name);
            }
            notes.add(List.of(prefix + tries));
            landings.accept(followed.attempt().id().toString(), LandingService.AS_PULL_REQUEST);
            return true;
        } catch (Refusal refusal) {
            if (refusal.kind() == Refusal.Kind.UNAVAILABLE) {
                throw refusal;
            }
            return notPushed(prefix, refusal.getMessage());
        }
    }

    private boolean notPushed(String prefix, String why) {
        notes.tell(prefix + "failed", text.problem("The result could not be pushed:", why));
        return false;
    }

    private List<Forge.Comment> newComments() throws IOException {
        List<Forge.Comment> all = new ArrayList<>();
        IssueReference issue = followed.task().options().issue();
        if (issue != null && notes.thread().issue() != null) {
            forge.comments(new Forge.Place(issue.number(), false)).stream()
                    .filter(comment -> comment.id() > issue.lastComment())
                    .forEach(all::add);
        }
        PushedBranch.Followed opened = followed.pullRequest();
        if (opened != null) {
            all.addAll(forge.comments(new Forge.Place(opened.number(), true)));
            all.addAll(forge.reviewComments(opened.number()));
        }
        List<Forge.Comment> trusted = access.trusted(all.stream()
                .filter(comment -> comment.kind().asks() || ForgePrompts.isCommand(comment))
                .filter(comment -> !notes.has(comment.key()))
                .toList());
        return opened == null ? trusted : forge.withoutResolved(opened.number(), trusted);
    }

    private boolean reply(List<Forge.Comment> comments) throws IOException {
        List<String> keys = comments.stream().map(Forge.Comment::key).toList();
        boolean approve =
                followed.attempt().plan().isPresent() && comments.stream().anyMatch(ForgePrompts::approves);
        String words = ForgePrompts.reply(comments);
        if (words.isEmpty() && !approve) {
            notes.tell(
                    "empty:" + keys.get(0),
                    "There is no plan to approve, and nothing else was asked. Write what to do after `/coppice`.");
            notes.add(keys);
            return false;
        }
        try {
            replies.queue(keys, approve ? TurnKind.APPROVAL : TurnKind.REPLY, words);
            return true;
        } catch (Refusal refusal) {
            // Whoever commented may not see the board. The comments stay new, for when the cause is gone.
            if (refusal.kind() != Refusal.Kind.UNAVAILABLE) {
                notes.tell(
                        "refused:" + keys.get(0), text.problem("The agent cannot be asked yet:", refusal.getMessage()));
            }
            throw refusal;
        }
    }
}
