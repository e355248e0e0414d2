package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.landing.AgentMergeRequester;
import dev.coppice.orchestrator.landing.PushedCommitMerger;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Hands conflicts and failed CI runs to the agent, each a bounded number of times. Methods return whether they have. Blocks. */
record PullRequestRepairer(
        PushedCommitMerger merger,
        AgentMergeRequester handover,
        ConnectedForgeProject connection,
        FollowedTask followed,
        ForgeThreadUpdater notes,
        ThreadCommentText text,
        PullRequestCommitImporter importer,
        ThreadTurnQueuer replies) {
    private static final String FAILED_CI = "ci:";
    private static final String CONFLICT = "conflict:";

    boolean repair(Forge.PullRequest pull) throws IOException {
        return resolveConflict(pull) || repairCi(pull);
    }

    private boolean resolveConflict(Forge.PullRequest pull) throws IOException {
        if (!pull.mayConflict()) {
            return false;
        }
        String target =
                connection.git().requireBranch(connection.remotes().base().name(), pull.target());
        Optional<String> head = importer.fetch();
        return head.isPresent()
                && merger.conflict(followed.task(), head.get(), target)
                && importer.takeIn().isEmpty()
                && merge(pull.target(), target);
    }

    /** {@code commit} is the tip of the remote's branch {@code name}. */
    boolean merge(String name, String commit) throws IOException {
        String key = CONFLICT + commit;
        if (!mayRepair(CONFLICT, key, "The pull request has a conflict")) {
            return false;
        }
        try {
            handover.askToMerge(
                    followed.attempt().id(),
                    requireNonNull(followed.pushed()).target(),
                    name,
                    commit,
                    notes.withTurn(List.of(key)));
            return true;
        } catch (Refusal refusal) {
            notes.tell(
                    "refused:" + key,
                    text.problem(
                            "The pull request has a conflict, which the agent cannot be asked to resolve:",
                            refusal.getMessage()));
            return false;
        }
    }

    private boolean repairCi(Forge.PullRequest pull) throws IOException {
        String key = FAILED_CI + pull.commit();
        if (notes.has(key) || notes.has("limit:" + FAILED_CI)) {
            return false;
        }
        List<Forge.FailedCheck> failed = connection.forge().failedChecks(pull);
        // A forge may show the commit before the last push for a while.
        if (failed.isEmpty()
                || !importer.fetch().equals(Optional.of(pull.commit()))
                || !mayRepair(FAILED_CI, key, "CI fails")) {
            return false;
        }
        replies.queue(List.of(key), TurnKind.REPLY, ForgePrompts.failedChecks(failed));
        return true;
    }

    private boolean mayRepair(String kind, String key, String what) {
        if (notes.has(key)) {
            return false;
        }
        int most = connection.settings().mostRepairs();
        if (notes.thread().count(kind) >= most && most > 0) {
            notes.tell(
                    "limit:" + kind,
                    what + ", and Coppice has reached its limit of " + most
                            + " for such repairs. A comment that begins with `/coppice` still goes to the agent.");
        }
        return notes.thread().count(kind) < most;
    }
}
