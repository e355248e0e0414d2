package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.landing.PushedCommitMerger;
import dev.coppice.orchestrator.task.PushedBranch;
import java.io.IOException;
import java.util.Optional;

/** Takes what others have pushed to a thread's pull request into its attempt, so that each turn builds on that. Blocks. */
record PullRequestCommitImporter(PushedCommitMerger merger, ConnectedForgeProject connection, FollowedTask followed) {
    /** Builds on what others have pushed. Returns their commit if it conflicts. */
    Optional<String> takeIn() throws IOException {
        Optional<String> theirs = fetch();
        return theirs.isPresent()
                        && merger.takeIn(followed.task(), requireNonNull(followed.pushed()), theirs.get())
                                instanceof PushedCommitMerger.Intake.Conflict
                ? theirs
                : Optional.empty();
    }

    Optional<String> fetch() throws IOException {
        PushedBranch pushed = followed.pushed();
        return pushed == null
                ? Optional.empty()
                : connection.git().fetch(connection.remotes().push().name(), pushed.name());
    }
}
