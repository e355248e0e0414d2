package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.forge.client.ForgeConnections;

/** What opening a pull request needs besides the request. */
public record PullRequests(ForgeConnections forges, PushedBranches branches) {}
