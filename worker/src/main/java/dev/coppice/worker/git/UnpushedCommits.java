package dev.coppice.worker.git;

import java.io.IOException;
import java.util.List;

/** What a push of one commit would send to a remote, as far as the remote-tracking refs tell. Blocks. */
public record UnpushedCommits(HostGit git, String remote, String commit) {

    /** Only git's pre-push hook would upload their contents. */
    public boolean hasLargeFiles() throws IOException {
        List<String> objects = git.offline()
                .run(
                        "rev-list",
                        "--objects",
                        "--no-object-names",
                        "--missing=allow-any",
                        commit,
                        "--not",
                        "--remotes=" + remote)
                .lines()
                .toList();
        return !LfsObjects.pointersAmong(git, objects).isEmpty();
    }
}
