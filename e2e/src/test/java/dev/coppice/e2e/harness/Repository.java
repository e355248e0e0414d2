package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A user's git repository. */
public record Repository(Installation installation, Path path) {

    /** Runs git as the user, requires success, and returns the trimmed output. */
    public String git(String... arguments) {
        List<String> command = new ArrayList<>(List.of("git"));
        command.addAll(List.of(arguments));
        return installation
                .start(path, new byte[0], command)
                .finish()
                .ok()
                .out()
                .strip();
    }

    /** Runs a bash script in the checkout as the user, requires success, and returns the trimmed output. */
    public String sh(String script) {
        return installation
                .start(path, script.getBytes(UTF_8), List.of("bash", "-e"))
                .finish()
                .ok()
                .out()
                .strip();
    }

    /** Queues a script for the {@code shell} agent through the API, and returns the task's id. */
    public String submit(String script, Object... fields) {
        ObjectNode request = Json.object("prompt", script, "repo", path.toString(), "agents", List.of("shell"));
        return Json.parse(installation.api("POST", "/tasks", Json.with(request, fields)))
                .path("id")
                .asText();
    }

    /** Runs a script that must end as done, and returns its attempt. */
    public JsonNode done(String script, Object... fields) {
        String id = submit("set -e\n" + script, fields);
        JsonNode attempt = installation.awaitEnd(id).at("/attempts/0");
        assertThat(attempt.path("state").asText())
                .as("%s\n%s", attempt, installation.log(id))
                .isEqualTo("done");
        return attempt;
    }

    /** The paths that an attempt's branch changes against HEAD. */
    public List<String> changed(JsonNode attempt) {
        return git("-c", "core.quotePath=false", "diff", "--no-renames", "--name-only", "HEAD", branch(attempt))
                .lines()
                .toList();
    }

    public void write(String file, String text) {
        installation.write(path.resolve(file), text);
    }

    /** Returns the new commit. */
    public String commit(String file, String text) {
        write(file, text);
        git("add", "--", file);
        git("commit", "-qm", "Write " + file);
        return git("rev-parse", "HEAD");
    }

    /** A file on an attempt's branch. */
    public String read(JsonNode attempt, String file) {
        return git("show", branch(attempt) + ":" + file);
    }

    /** All files on an attempt's branch. */
    public List<String> files(JsonNode attempt) {
        return git("ls-tree", "-r", "--name-only", branch(attempt)).lines().toList();
    }

    public List<String> resultBranches() {
        return git("for-each-ref", "--format=%(refname:short)", "refs/heads/coppice")
                .lines()
                .toList();
    }

    private static String branch(JsonNode attempt) {
        assertThat(attempt.path("branch").isTextual())
                .as("a branch in %s", attempt)
                .isTrue();
        return attempt.path("branch").asText();
    }
}
