package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
