package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.forge.ForgePosts;
import dev.coppice.orchestrator.forge.ForgeWatcher;
import dev.coppice.orchestrator.forge.IssueRequests;
import dev.coppice.orchestrator.forge.ThreadServices;
import dev.coppice.orchestrator.forge.client.ForgeConnections;
import dev.coppice.orchestrator.landing.ConflictHandover;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.landing.MergeCheck;
import dev.coppice.orchestrator.landing.OpenedWorktrees;
import dev.coppice.orchestrator.landing.PullRequests;
import dev.coppice.orchestrator.landing.PushedBranches;
import dev.coppice.orchestrator.landing.ResultCleanup;
import dev.coppice.orchestrator.landing.ReviewRecorder;
import dev.coppice.orchestrator.landing.TaskRepositories;
import dev.coppice.orchestrator.queue.ChangeFeed;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.store.Outbox;
import io.vertx.core.Vertx;
import java.time.Clock;

/** Wires up what takes a result to the user's branch or to a forge. */
record LandingServices(
        Landings landings,
        ConflictHandover handover,
        PushedBranches branches,
        OpenedWorktrees opened,
        ResultCleanup cleanup,
        IssueRequests issues,
        ForgeWatcher forges) {
    static LandingServices of(
            Vertx vertx,
            Settings settings,
            TaskServices core,
            DiskReclaimer disk,
            Outbox outbox,
            ChangeFeed changes,
            Clock clock) {
        TaskRepositories repositories = new TaskRepositories(core.keyring());
        ReviewRecorder reviews = new ReviewRecorder(core.store());
        ConflictHandover handover =
                new ConflictHandover(core.tasks(), core.controls(), reviews, repositories, core.refs(), settings);
        PushedBranches branches = new PushedBranches(core.store(), repositories, settings);
        ForgeConnections connections = new ForgeConnections(vertx, settings, core.keyring(), clock);
        Landings landings = new Landings(
                core.store(),
                handover,
                new MergeCheck(core.commands()),
                new PullRequests(connections, branches),
                core.comparisons()::rank);
        OpenedWorktrees opened = new OpenedWorktrees(
                core.tasks(), repositories, settings.folders().data().resolve("worktrees"));
        ResultCleanup cleanup = new ResultCleanup(core.tasks(), reviews, repositories, core.refs(), disk, opened);
        ForgeWatcher forges = new ForgeWatcher(
                connections,
                new ThreadServices(core.store(), landings, handover, branches),
                core.submissions(),
                new ForgePosts(outbox, clock),
                changes);
        return new LandingServices(
                landings, handover, branches, opened, cleanup, new IssueRequests(connections), forges);
    }
}
