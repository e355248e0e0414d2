package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.forge.ForgePoll;
import dev.coppice.orchestrator.forge.ForgeThreadSynchronizerFactory;
import dev.coppice.orchestrator.forge.ForgeWatcher;
import dev.coppice.orchestrator.forge.IssueRequestResolver;
import dev.coppice.orchestrator.forge.OutgoingForgeComments;
import dev.coppice.orchestrator.forge.client.ForgeConnector;
import dev.coppice.orchestrator.landing.AgentMergeRequester;
import dev.coppice.orchestrator.landing.CleanupService;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.landing.MergeCheckRunner;
import dev.coppice.orchestrator.landing.OpenedWorktrees;
import dev.coppice.orchestrator.landing.PullRequestOpenerFactory;
import dev.coppice.orchestrator.landing.PushedBranchRecords;
import dev.coppice.orchestrator.landing.PushedCommitMerger;
import dev.coppice.orchestrator.landing.ResultDiscarder;
import dev.coppice.orchestrator.landing.ReviewRecorder;
import dev.coppice.orchestrator.landing.TaskRepositoryOpener;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.store.Outbox;
import dev.coppice.orchestrator.submit.Submissions;
import io.vertx.core.Vertx;
import java.time.Clock;

/** Wires up what takes a result to the user's branch or to a forge. Its {@code submissions} can read a forge's issues. */
record LandingWiring(
        LandingService landings,
        AgentMergeRequester handover,
        PushedBranchRecords branches,
        OpenedWorktrees opened,
        ResultDiscarder discarder,
        CleanupService cleanup,
        Submissions submissions,
        ForgeWatcher forges) {
    static LandingWiring of(
            Vertx vertx,
            ConfigLoader settings,
            TaskWiring core,
            DiskReclaimer disk,
            Outbox outbox,
            TaskUpdateFeed changes,
            Clock clock) {
        TaskRepositoryOpener repositories = new TaskRepositoryOpener(core.user());
        ReviewRecorder reviews = new ReviewRecorder(core.store());
        AgentMergeRequester handover =
                new AgentMergeRequester(core.tasks(), core.controls(), reviews, repositories, core.refs(), settings);
        PushedBranchRecords branches = new PushedBranchRecords(core.store());
        PushedCommitMerger merger = new PushedCommitMerger(core.store(), repositories, settings);
        ForgeConnector connections = new ForgeConnector(vertx, settings, core.user(), clock);
        MergeCheckRunner check = new MergeCheckRunner(core.commands());
        LandingService landings = new LandingService(
                core.store(),
                core.tasks(),
                core.refs(),
                core.user(),
                settings,
                handover,
                check,
                branches,
                new PullRequestOpenerFactory(connections, branches, merger, check),
                core.comparisons()::rank);
        OpenedWorktrees opened = new OpenedWorktrees(
                core.tasks(), repositories, settings.folders().data().resolve("worktrees"));
        ResultDiscarder discarder = new ResultDiscarder(core.tasks(), reviews, repositories, core.refs(), disk, opened);
        CleanupService cleanup = new CleanupService(core.tasks(), reviews, repositories, core.refs(), disk, opened);
        ForgeThreadSynchronizerFactory synchronizers =
                new ForgeThreadSynchronizerFactory(core.store(), core.controls(), landings, handover, branches, merger);
        OutgoingForgeComments posts = new OutgoingForgeComments(outbox, clock);
        ForgeWatcher forges = new ForgeWatcher(
                settings,
                connections,
                () -> new ForgePoll(core.store(), synchronizers, core.submissions(), posts),
                changes);
        return new LandingWiring(
                landings,
                handover,
                branches,
                opened,
                discarder,
                cleanup,
                core.submissions().withIssues(new IssueRequestResolver(connections)::read),
                forges);
    }

    /** Ends what runs or lands under this id. Landings come first, since they need no room on the disk. */
    TaskJson cancel(String id, TaskControls controls) {
        landings.cancel(id);
        return controls.cancel(id);
    }
}
