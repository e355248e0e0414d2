package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.forge.client.ForgeConnector;

/** Makes the opener of one result's pull request. */
public final class PullRequestOpenerFactory {
    private final ForgeConnector forges;
    private final PushedBranchRecords branches;
    private final PushedCommitMerger merger;
    private final MergeCheckRunner check;

    public PullRequestOpenerFactory(
            ForgeConnector forges, PushedBranchRecords branches, PushedCommitMerger merger, MergeCheckRunner check) {
        this.forges = forges;
        this.branches = branches;
        this.merger = merger;
        this.check = check;
    }

    PullRequestOpener create(ResultToLand request, LandingCancellation cancellation) {
        return new PullRequestOpener(forges, branches, merger, check, request, cancellation);
    }
}
