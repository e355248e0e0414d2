package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.landing.AgentMergeRequester;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.landing.PushedBranchRecords;
import dev.coppice.orchestrator.landing.PushedCommitMerger;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.ForgeThread;

/** Makes the synchronizer of one thread for one poll, and gives each of its parts what that part uses. */
public final class ForgeThreadSynchronizerFactory {
    private final TaskStore store;
    private final TaskControls controls;
    private final LandingService landings;
    private final AgentMergeRequester handover;
    private final PushedBranchRecords branches;
    private final PushedCommitMerger merger;

    public ForgeThreadSynchronizerFactory(
            TaskStore store,
            TaskControls controls,
            LandingService landings,
            AgentMergeRequester handover,
            PushedBranchRecords branches,
            PushedCommitMerger merger) {
        this.store = store;
        this.controls = controls;
        this.landings = landings;
        this.handover = handover;
        this.branches = branches;
        this.merger = merger;
    }

    /** Blocks to read the thread's task. */
    ForgeThreadSynchronizer create(ConnectedForgeProject connection, WriteAccessChecker access, ForgeThread thread) {
        FollowedTask followed = FollowedTask.read(store, landings, branches, requireNonNull(thread.task()));
        ThreadCommentText text = new ThreadCommentText(connection.text(), followed);
        ForgeThreadUpdater notes = new ForgeThreadUpdater(store, followed);
        PullRequestCommitImporter importer = new PullRequestCommitImporter(merger, connection, followed);
        ThreadTurnQueuer replies = new ThreadTurnQueuer(controls, followed, notes, importer);
        return new ForgeThreadSynchronizer(
                landings,
                connection.forge(),
                access,
                followed,
                text,
                notes,
                new EndedThreadTaskCloser(store, landings, connection, followed, notes, text),
                importer,
                replies,
                new PullRequestRepairer(merger, handover, connection, followed, notes, text, importer, replies));
    }
}
