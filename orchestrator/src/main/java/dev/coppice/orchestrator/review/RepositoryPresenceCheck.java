package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.HostGit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A task's repository, which the user may have moved or pruned since. Its checks say what is gone. They block. */
record RepositoryPresenceCheck(Path folder, HostGit git) {

    static RepositoryPresenceCheck at(Path folder, Map<String, String> environment) {
        // Without a ceiling, git would take an enclosing repository for one that is gone.
        return new RepositoryPresenceCheck(
                folder,
                HostGit.in(folder, environment)
                        .with(
                                "GIT_CEILING_DIRECTORIES",
                                folder.resolve("..").normalize().toString()));
    }

    void requireCommit(String commit) throws IOException {
        requireCommitId(commit);
        if (git.offline().ask("cat-file", "-e", commit + "^{commit}").isPresent()) {
            return;
        }
        throw Refusal.notFound(
                git.ask("rev-parse", "--git-dir").isEmpty()
                        ? folder + " is no longer a git repository; put it back there to see this diff"
                        : "commit " + commit + " is no longer in " + folder
                                + "; if its branch was deleted, retry the task to make it again");
    }

    static void requireCommitId(String commit) {
        if (!commit.matches("\\p{XDigit}{40}|\\p{XDigit}{64}")) {
            throw Refusal.badInput("'" + commit + "' is not a commit id; give all of its digits");
        }
    }
}
