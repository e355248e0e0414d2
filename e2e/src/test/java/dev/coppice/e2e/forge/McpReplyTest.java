package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.McpClient;
import dev.coppice.e2e.harness.Product;
import org.junit.jupiter.api.Test;

class McpReplyTest {
    @Test
    void anotherAgentCannotHaveItsReplyPushedToAPullRequest() {
        try (Site site = new GitLabStandIn();
                Installation user = new Installation().export("FORGE_TOKEN", site.token())) {
            site.prepare(user);
            String origin = site.front().origin();
            user.repository().git("push", "-q", site.gitUrl(Site.PROJECT), "main");
            user.repository().git("remote", "add", "origin", origin + "/" + Site.PROJECT + ".git");
            user.configure(
                    "forges: [{repo: ~/project, kind: gitlab, url: '" + origin + "', token: {env: FORGE_TOKEN}}]");
            String id = user.run("echo 1 >followed").path("id").asText();
            user.coppice("accept", id, "--pr").ok();
            // A reply clears the attempt's review, but its pull request is still followed.
            user.coppice("reply", id, "sleep 3000").ok();

            try (McpClient client = new McpClient(user, Product.launcher())) {
                assertThat(client.refusal("reply_to_task", "id", id, "text", "touch smuggled"))
                        .contains("publishes");
            }
        }
    }
}
