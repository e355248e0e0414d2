package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** A fresh repository, and the steps of landing results in it through the API. Attempts are named by their ids. */
record Project(Installation user, Repository repository) {

    static Project of(Installation user) {
        Repository repository =
                user.emptyRepository("project-" + UUID.randomUUID().toString().substring(0, 8));
        repository.sh("""
                printf 'timeout=30\\n\\n\\n\\nretries=1\\n' >config; echo 'A project.' >README.md
                git add .; git commit -qm Begin""");
        return new Project(user, repository);
    }

    String sh(String script) {
        return repository.sh(script);
    }

    /** Runs a script as a task, to whatever end. */
    String run(String script, Object... fields) {
        return user.awaitEnd(repository.submit(script, fields))
                .at("/attempts/0/id")
                .asText();
    }

    JsonNode attempt(String id) {
        return user.task(id).at("/attempts/0");
    }

    JsonNode reply(String id, String script) {
        user.api("POST", "/tasks/" + id + "/reply", Json.object("text", script));
        return user.awaitEnd(id).at("/attempts/0");
    }

    void beginAccept(String id, Object... fields) {
        user.api("POST", "/tasks/" + id + "/accept", Json.object(fields));
    }

    JsonNode review(String id) {
        return Waiting.eventually()
                .pollInterval(Duration.ofMillis(20))
                .until(
                        () -> attempt(id).path("review"),
                        review -> !review.path("state").asText().equals("working"));
    }

    /** Returns the review. */
    JsonNode tryAccept(String id, Object... fields) {
        beginAccept(id, fields);
        return review(id);
    }

    /** Requires success, and returns the message. */
    String accept(String id, Object... fields) {
        JsonNode review = tryAccept(id, fields);
        assertThat(review.path("state").asText()).as("%s", review).isEqualTo("accepted");
        return review.path("message").asText();
    }

    /** Requires that no branch moves, and returns the state with the message. */
    String refused(String id, Object... fields) {
        String before = sh("git for-each-ref refs/heads");
        JsonNode review = tryAccept(id, fields);
        assertThat(sh("git for-each-ref refs/heads")).as("%s", review).isEqualTo(before);
        return review.path("state").asText() + ": " + review.path("message").asText();
    }

    /** Does as {@code accept --resolve} tells the user of a script, with {@code fix} for the conflicts. */
    JsonNode resolve(String id, String fix) {
        String advice = user.http("POST", "/tasks/" + id + "/resolve", "").body();
        assertThat(advice).contains("git merge ");
        String merge = advice.replaceFirst("(?s).*(git merge \\p{XDigit}+).*", "$1");
        return reply(id, merge + "\n" + fix + "\ngit add -A; git commit -qm Resolve || :");
    }

    /** The paths in the attempt's diff. */
    List<String> shown(String id) {
        return user.api("GET", "/tasks/" + id + "/diff", "")
                .lines()
                .filter(line -> line.startsWith("diff --git "))
                .map(line -> line.substring(line.indexOf(" b/") + 3))
                .toList();
    }

    JsonNode compared(String id) {
        return Json.parse(user.api("GET", "/tasks/" + id + "/comparison", "")).at("/attempts/0");
    }

    /** Each file of a commit, with its lines joined by spaces. */
    Map<String, String> files(String commit) {
        Map<String, String> files = new TreeMap<>();
        sh("git grep . " + commit + " -- || :")
                .lines()
                .map(line -> line.split(":", 3))
                .forEach(parts -> files.merge(parts[1], parts[2], (one, other) -> one + " " + other));
        return files;
    }
}
