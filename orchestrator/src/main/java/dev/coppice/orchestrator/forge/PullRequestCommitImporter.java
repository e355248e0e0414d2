package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.forge.client.ForgeConnection;
import dev.coppice.orchestrator.landing.PushedBranchSync;
import dev.coppice.orchestrator.task.PushedBranch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Takes what others have pushed to a thread's pull request into its attempt, so that each turn builds on that. Blocks. */
record PullRequestCommitImporter(
        ForgePollContext services, ForgeConnection connection, FollowedTask followed, ThreadActionRecorder notes) {
    /** Gives the agent a turn on top of what is there, which answers {@code keys}. */
    void ask(List<String> keys, TurnKind kind, String words) throws IOException {
        // A conflict with others' commits is resolved when the turn's result is pushed.
        takeIn();
        services.handover()
                .controls()
                .reply(followed.attempt().id().toString(), words, kind, null, notes.withTurn(keys));
    }

    /** Builds on what others have pushed. Returns their commit if it conflicts. */
    Optional<String> takeIn() throws IOException {
        Optional<String> theirs = fetch();
        return theirs.isPresent()
                        && services.branches().takeIn(followed.task(), requireNonNull(followed.pushed()), theirs.get())
                                instanceof PushedBranchSync.Intake.Conflict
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
