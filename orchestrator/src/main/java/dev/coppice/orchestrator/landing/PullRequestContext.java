package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.forge.client.ForgeConnections;

/** What opening a pull request needs besides the request. */
public record PullRequestContext(ForgeConnections forges, PushedBranchSync branches) {}
