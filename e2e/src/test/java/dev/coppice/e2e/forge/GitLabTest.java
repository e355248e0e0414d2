package dev.coppice.e2e.forge;

/** The scenario on the GitLab stand-in. */
class GitLabTest extends ToolScenario {
    @Override
    Site startSite() {
        return new GitLabStandIn();
    }

    @Override
    String tool() {
        return "glab config get token --host";
    }
}
