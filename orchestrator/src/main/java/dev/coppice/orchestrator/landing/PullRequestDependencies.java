package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.forge.client.ForgeConnector;

/** What opening a pull request needs besides the request. */
public record PullRequestDependencies(ForgeConnector forges, PushedBranchRecords branches, PushedCommitMerger merger) {}
