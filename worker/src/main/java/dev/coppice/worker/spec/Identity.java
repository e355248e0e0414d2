package dev.coppice.worker.spec;

import java.util.Map;

/** The name on an attempt's commits. */
public record Identity(String name, String email) {
    /** The variables that make it git's author and committer. */
    public Map<String, String> gitVariables() {
        return Map.of(
                "GIT_AUTHOR_NAME",
                name,
                "GIT_AUTHOR_EMAIL",
                email,
                "GIT_COMMITTER_NAME",
                name,
                "GIT_COMMITTER_EMAIL",
                email);
    }
}
