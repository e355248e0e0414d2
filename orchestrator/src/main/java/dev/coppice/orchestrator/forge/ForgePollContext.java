package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.landing.AgentMergeRequester;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.landing.PushedBranchRecords;
import dev.coppice.orchestrator.landing.PushedCommitMerger;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskStore;

/** What a poll does to tasks with. */
public record ForgePollContext(
        TaskStore store,
        TaskControls controls,
        LandingService landings,
        AgentMergeRequester handover,
        PushedBranchRecords branches,
        PushedCommitMerger merger) {}
