package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Job;
import dev.coppice.e2e.harness.ScriptedModel;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The user's key pays for model calls, and opens nothing else of the account. */
class RoutesTest {
    private static final String SETTINGS = """
            agents:
              claude: {command: [bash, "{promptFile}"], format: text, promptPrefix: "", upstream: %1$s, env: {URL: "{gateway}"}}
              own: {command: [bash, "{promptFile}"], upstream: %1$s, key: {env: ANTHROPIC_API_KEY}, env: {URL: "{gateway}"}}
              wider:
                command: [bash, "{promptFile}"]
                upstream: %1$s
                key: {env: ANTHROPIC_API_KEY}
                env: {URL: "{gateway}"}
                routes: [GET /v1/files]
            """;
    private static final String CALLS = """
            ask() { curl -s -X "$1" -d '{"model": "m", "messages": []}' -w ' %{http_code}\\n' "$URL$2"; }
            ask GET /v1/files
            ask DELETE /v1/files/f1
            ask POST /v1/messages/batches
            ask POST /v1/messages
            echo done >done.txt
            """;

    @AutoClose
    private static final ScriptedModel MODEL = new ScriptedModel("true");

    @AutoClose
    private static final Installation USER = new Installation(Account.ORDINARY)
            .configure(SETTINGS.formatted(MODEL.origin()))
            .export("ANTHROPIC_API_KEY", "made-up-key");

    @BeforeEach
    void reset() {
        MODEL.reset();
    }

    private static List<String> forwarded() {
        return MODEL.requests().stream()
                .map(request -> request.method() + " " + request.path())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"claude", "own"})
    void onlyTheModelCallGoesUpstream(String agent) {
        Job job = Job.queue(USER, CALLS, "agents", List.of(agent));

        assertThat(job.attempt().path("state").asText()).isEqualTo("done");
        assertThat(forwarded()).containsExactly("POST /v1/messages");
        assertThat(job.list("refusedRoutes"))
                .containsExactly("GET /v1/files", "DELETE /v1/files/f1", "POST /v1/messages/batches");
        assertThat(USER.log(job.id())).containsPattern("add 'GET /v1/files' to the agent's routes.* 403");
        assertThat(USER.coppice("show", job.id()).out()).contains("DELETE /v1/files/f1");
    }

    @Test
    void theNamedEntryAdmitsItsRouteBesideTheModels() {
        Job job = Job.queue(USER, CALLS, "agents", List.of("wider"));

        assertThat(job.list("refusedRoutes")).containsExactly("DELETE /v1/files/f1", "POST /v1/messages/batches");
        assertThat(forwarded()).containsExactly("GET /v1/files", "POST /v1/messages");
    }

    @Test
    void theListOnTheAttemptIsBounded() {
        Job job = Job.queue(USER, "curl -s \"$URL/v1/files/[1-300]\" >/dev/null", "agents", List.of("own"));

        assertThat(job.list("refusedRoutes")).hasSize(50);
    }
}
