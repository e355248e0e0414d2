package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;

/** A script for the {@code shell} agent, queued through the API so that many can run at once. */
public record Job(Installation user, String id) {
    /** The script stops at its first failure. {@code fields} are more of the request, as names and values in turn. */
    public static Job queue(Installation user, String script, Object... fields) {
        Object[] titled =
                Stream.concat(Stream.of("title", "script"), Stream.of(fields)).toArray();
        return new Job(user, user.repository().submit("set -e\n" + script + "\necho finished >finished.txt\n", titled));
    }

    /** Waits for the end. */
    public JsonNode attempt() {
        return user.awaitEnd(id).at("/attempts/0");
    }

    /** Requires that the script ran to its last line, and returns what it printed. */
    public String output() {
        JsonNode attempt = attempt();
        String log = user.log(id);
        assertThat(attempt.path("state").asText()).as("%s%n%s", attempt, log).isEqualTo("done");
        return log.substring(log.indexOf('\n', log.indexOf("── agent")) + 1);
    }

    /** One of the ended attempt's lists, such as {@code blockedHosts}. */
    public List<String> list(String field) {
        return Json.items(attempt().path(field)).map(JsonNode::asText).toList();
    }
}
