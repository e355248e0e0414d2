package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.forge.client.ForgeConnector;

/** What opening a pull request needs besides the request. */
public record PullRequestServices(ForgeConnector forges, PushedBranchSync branches) {}
