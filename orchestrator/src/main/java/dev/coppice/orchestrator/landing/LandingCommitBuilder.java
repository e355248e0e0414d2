package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.ScratchMerger;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Makes the commit that a target would move to. Its files are the same whatever the strategy.
 *
 * @param merge of {@code change}, and clean
 *
 */
record LandingCommitBuilder(
        ScratchMerger merger, Change change, Change.Merge merge, ResultToLand request, Committer committer) {

    /** A commit that descends from the target, or the files in the way of one. */
    sealed interface Result {

        /** {@code strategy} is the one that was used. */
        record Ready(String commit, MergeStrategy strategy) implements Result {}

        record Conflict(List<String> files) implements Result {}
    }

    /** An agent's own commits are not signed, so for a user who signs they are replayed. */
    MergeStrategy wanted() {
        String named = request.options().strategy();
        return named != null
                ? MergeStrategy.parse(named)
                : request.options().message() != null
                        ? MergeStrategy.SQUASH
                        : committer.signs() ? MergeStrategy.REBASE : MergeStrategy.MERGE;
    }

    Result build() throws IOException {
        MergeStrategy strategy = wanted();
        boolean hasMessage = request.options().message() != null;
        if (strategy == MergeStrategy.SQUASH || (hasMessage && !merge.keepsHistory())) {
            return squash();
        }
        if (!hasMessage && strategy == MergeStrategy.MERGE && canFastForward()) {
            return new Result.Ready(change.commit(), strategy);
        }
        if (strategy == MergeStrategy.MERGE && merge.keepsHistory()) {
            String heading = hasMessage ? "" : "Merge branch '" + request.work().branch() + "'\n\n";
            return new Result.Ready(
                    commit(
                            merge.result().tree(),
                            List.of(merge.target(), change.commit()),
                            heading + message(),
                            Map.of()),
                    strategy);
        }
        Result replayed = replay();
        if (replayed instanceof Result.Ready ready
                && merger.treeOf(ready.commit()).equals(merge.result().tree())) {
            return ready;
        } else if (strategy == MergeStrategy.MERGE || request.options().strategy() == null) {
            return squash();
        } else if (replayed instanceof Result.Conflict) {
            return replayed;
        }
        throw Refusal.badInput("its commits, replayed one by one, give other files than the change that was shown;"
                + " accept it by merge or squash");
    }

    private boolean canFastForward() throws IOException {
        return merge.keepsHistory()
                && merge.result().tree().equals(merger.treeOf(change.commit()))
                && merger.git().isAncestor(merge.target(), change.commit());
    }

    Result.Ready squash() throws IOException {
        return new Result.Ready(
                commit(merge.result().tree(), List.of(merge.target()), message(), Map.of()), MergeStrategy.SQUASH);
    }

    /** A merge becomes an ordinary commit, so the history is linear. */
    private Result replay() throws IOException {
        String head = merge.target();
        String previous = change.start().commit();
        for (String commit : change.steps()) {
            ScratchMerger.Merged picked = merger.apply(previous, commit, head);
            if (!picked.clean()) {
                return new Result.Conflict(picked.conflicts());
            }
            if (!picked.tree().equals(merger.treeOf(head))) {
                head = copy(commit, previous, picked.tree(), head);
            }
            previous = commit;
        }
        return new Result.Ready(head, MergeStrategy.REBASE);
    }

    /** A merge that is not counted from its first parent stands for all the work before it, and so takes its message. */
    private String copy(String commit, String previous, String tree, String parent) throws IOException {
        String[] parts = merger.git()
                .run("log", "-1", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%P%x00%B", commit)
                .split("\0", 5);
        boolean own = parts[3].startsWith(previous);
        if (!parts[1].equals(request.agentAuthor().email())) {
            return committer.commit(
                    tree,
                    List.of(parent),
                    own ? parts[4] : message() + "\n",
                    Map.of(
                            "GIT_AUTHOR_NAME",
                            parts[0],
                            "GIT_AUTHOR_EMAIL",
                            parts[1],
                            "GIT_AUTHOR_DATE",
                            "@" + parts[2]));
        }
        return commit(
                tree,
                List.of(parent),
                own && change.steps().size() > 1 ? parts[4] : own ? proposed().orElse(parts[4]) : message(),
                Map.of("GIT_AUTHOR_DATE", "@" + parts[2]));
    }

    /** By the user, with a trailer that credits the agent. */
    private String commit(String tree, List<String> parents, String message, Map<String, String> author)
            throws IOException {
        ChosenAgentAndModel agent = request.attempt().choice();
        return committer.commit(
                tree,
                parents,
                merger.withTrailer(
                        message, "Assisted-by: " + agent.agent() + (agent.model() == null ? "" : ":" + agent.model())),
                author);
    }

    /** For the whole change. */
    private String message() {
        return Optional.ofNullable(request.options().message())
                .or(this::proposed)
                .orElse(request.task().title());
    }

    /** Once a part has landed, the agent's message says more than this change does. */
    private Optional<String> proposed() {
        return request.attempt().commitMessage().filter(message -> !change.partlyLanded());
    }
}
