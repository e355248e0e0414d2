package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.queue.TaskControls;
import java.io.IOException;
import java.util.List;

/** Gives a thread's attempt a new turn for comments or failed checks, on top of what others have pushed. Blocks. */
record ThreadTurnQueuer(
        TaskControls controls, FollowedTask followed, ForgeThreadUpdater notes, PullRequestCommitImporter importer) {
    /** The turn answers {@code keys}. */
    void queue(List<String> keys, TurnKind kind, String words) throws IOException {
        // A conflict with others' commits is resolved when the turn's result is pushed.
        importer.takeIn();
        controls.reply(followed.attempt().id().toString(), words, kind, null, notes.withTurn(keys));
    }
}
