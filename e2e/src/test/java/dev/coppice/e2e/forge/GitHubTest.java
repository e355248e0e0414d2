package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.forge.Site.Person;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

/** The scenario on the GitHub stand-in, and what a user sees of a forge that fails. */
class GitHubTest extends ToolScenario {
    @Override
    Site startSite() {
        return new GitHubStandIn();
    }

    @Override
    String tool() {
        return "gh auth token --hostname";
    }

    @Test
    void showsARefusedTokenAndAnOutageAndThenCatchesUp() {
        site.front().failWith(Front.Answer.of(401, "{}"));
        long issue = site.openIssue(Person.ANN, "Delayed", "RUN touch delayed");
        Waiting.eventually().until(() -> board().contains("refuses the token from the variable FORGE_TOKEN"));
        assertThat(user.coppice("doctor").out()).contains("refuses the token").doesNotContain(site.token());

        site.front().failWith(Front.Answer.of(502, "Bad gateway"));
        site.label(Person.ANN, issue);
        Waiting.eventually().until(() -> board().contains("answers HTTP 502"));

        site.front().failWith(null);
        site.closePull(awaitPull("Delayed").number());
        Waiting.eventually().until(() -> !board().contains("data-forge"));
        awaitStatus(issue, "the pull request was closed");
        site.front().awaitPoll();
        site.front().awaitPoll();
        assertThat(tasksTitled("Delayed")).hasSize(1);
        assertThat(((StandIn) site).unchangedAnswers()).isPositive();
    }

    @Test
    void aServerErrorAboutOneIssueHoldsUpNoOther() {
        long broken = site.openIssue(Person.ANN, "Broken", "RUN touch broken");
        site.front().failWith("GET .*/issues/" + broken + "/.*", Front.Answer.of(500, "{}"));
        site.label(Person.ANN, broken);
        site.label(Person.ANN, site.openIssue(Person.ANN, "Sound", "RUN touch sound"));

        site.closePull(awaitPull("Sound").number());
        assertThat(tasksTitled("Broken")).isEmpty();

        site.front().failWith(null);
        site.closePull(awaitPull("Broken").number());
    }

    @Test
    void doctorNamesATemplateThatDoesNotExist() {
        try (Installation other = new Installation().configure("forges: [{repo: ~/project, template: nightly}]")) {
            assertThat(other.coppice("doctor").out()).containsPattern("forge.*nightly");
        }
    }

    private String board() throws IOException, InterruptedException {
        JsonNode server = user.server();
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(server.path("url").asText() + "/"))
                .header("Authorization", "Bearer " + server.path("token").asText())
                .build();
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
