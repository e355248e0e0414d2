package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.forge.client.PostSanitizer;
import dev.coppice.orchestrator.landing.ResultForgeText;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import java.util.Optional;

/** The comments about a task. */
final class ThreadCommentText {
    private final PostSanitizer text;
    private final Task task;
    private final Attempt attempt;
    private final ResultForgeText description;
    private final String link;

    ThreadCommentText(PostSanitizer text, FollowedTask followed) {
        this.text = text;
        task = followed.task();
        attempt = followed.attempt();
        PushedBranch.Followed pull = followed.pullRequest();
        link = pull == null ? "" : " Pull request: " + pull.url();
        description = new ResultForgeText(text, task, attempt);
    }

    /** It holds nothing that changes while a turn runs, so that it is seldom edited. */
    String status(boolean busy) {
        if (busy) {
            return "Coppice is working on this, as task " + task.id() + "." + link;
        }
        if (task.reviewIs(attempt, ReviewState.PULL_REQUEST)) {
            return "Coppice waits for a review of task " + task.id() + "." + link + "\n\n" + description.summary()
                    + description.message();
        }
        return "Coppice waits for an answer on task " + task.id() + "." + link + "\n\n" + description.cost();
    }

    String ending(String reason) {
        return "Coppice has finished with task " + task.id() + ": " + reason + "." + link + "\n\n" + description.cost();
    }

    /** What a person should hear of the latest turn. New commits speak for themselves. */
    Optional<String> outcome() {
        String again = "\nA comment that begins with `/coppice` goes to the agent.";
        if (attempt.is(StateName.PLANNED)) {
            return Optional.of(
                    "The agent has a plan:\n\n" + text.quoted(attempt.plan().orElse(""))
                            + "\nComment `/coppice approve` to have it carried out, or `/coppice` and what to change.");
        }
        String commit = attempt.turn().commit();
        boolean unchanged =
                attempt.beforeUser().stream().anyMatch(turn -> commit != null && commit.equals(turn.commit()));
        if (attempt.is(StateName.NO_CHANGES) && !link.isEmpty()) {
            return Optional.of(
                    "The agent has undone all its changes. That is not pushed, so the pull request still has them.\n"
                            + description.message() + again);
        }
        if (attempt.is(StateName.NO_CHANGES) || (attempt.is(StateName.DONE) && unchanged)) {
            return Optional.of("The agent changed nothing.\n" + description.message() + again);
        }
        if (attempt.is(StateName.DONE) || !(attempt.state() instanceof AttemptState.Ended end)) {
            return Optional.empty();
        }
        return Optional.of(
                "Attempt " + attempt.id() + " ended as `" + end.name().label() + "`, and nothing new is pushed.\n\n"
                        + text.quoted(requireNonNullElse(end.reason(), "")) + description.message() + again);
    }

    String problem(String sentence, String detail) {
        return sentence + "\n\n" + text.quoted(detail);
    }
}
