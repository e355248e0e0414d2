package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.Waiting;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The real Claude Code, on a scripted model, working from an issue with nobody at a shell. */
class ForgeAgentTest {
    @AutoClose
    final ScriptedModel model = new ScriptedModel("echo $RANDOM$RANDOM >>README.md");

    @AutoClose
    final Site site = new GitLabStandIn();

    @AutoClose
    final Installation user = new Installation().installClaude();

    @Test
    void aTemplatesRaceGetsOnePullRequestWithItsCostAndTheReviewGoesToTheWinner() {
        site.prepare(user);
        user.repository().git("remote", "add", "origin", site.front().origin() + "/" + Site.PROJECT + ".git");
        user.repository().git("push", "-q", "origin", "main");
        user.write(
                user.data().resolve("templates/race.yaml"), "{agent: claude, attempts: 2, check: test -s README.md}");
        user.configure("""
                sandbox: {network: none}
                agents: {claude: {account: api, upstream: "%s"}}
                forges: [{repo: ~/project, kind: gitlab, token: {env: FORGE_TOKEN}, template: race, poll: 1s}]
                """.formatted(model.origin()));
        // The server is older than the key and the token.
        user.server();
        user.export("ANTHROPIC_API_KEY", "sk-ant-made-up-key").export("FORGE_TOKEN", site.token());
        assertThat(user.coppice("doctor").out()).contains("forge").doesNotContain("refuses the token");

        site.label(Site.Person.ANN, site.openIssue(Site.Person.ANN, "Extend the README", "It is too short."));
        Site.Pull pull = Waiting.eventually()
                .until(site::pulls, pulls -> !pulls.isEmpty())
                .get(0);
        assertThat(pull.text())
                .contains("Its check passed.", "for 2 of 2 attempts", ScriptedModel.FINAL_TEXT)
                .containsPattern("Cost: .*\\$");

        site.review(Site.Person.ANN, pull.number(), Map.of("README.md", "One more line, please."));
        Waiting.eventually()
                .pollInterval(Duration.ofMillis(500))
                .until(() -> !site.pulls().get(0).commit().equals(pull.commit()));

        assertThat(site.pulls()).hasSize(1);
        assertThat(Json.ofAttempts(user.task("1"), "turn")).containsExactlyInAnyOrder("1", "2");
        assertThat(model.requests())
                .anyMatch(request -> request.body().contains("README.md:1"))
                .noneMatch(request -> request.body().contains(site.token()));
        site.front().assertSound();
    }
}
