package dev.coppice.worker.workspace;

import dev.coppice.worker.files.Trees;
import dev.coppice.worker.spec.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Makes a commit of a checkout's files, through an index of its own. The user's index, stash and refs stay as they are. */
public final class UncommittedWork {
    private UncommittedWork() {}

    /** Returns {@code head} itself if nothing differs from it. Ignored files are left out. */
    public static String commit(HostGit git, String head, Identity author) throws IOException {
        Path index = Path.of(git.run("rev-parse", "--path-format=absolute", "--git-path", "index"));
        Path folder = Files.createTempDirectory("coppice-index");
        try {
            HostGit apart = git.with("GIT_INDEX_FILE", folder.resolve("index").toString());
            if (Files.exists(index)) {
                // With its time, by which git knows the files that it must read again.
                Files.copy(index, folder.resolve("index"), StandardCopyOption.COPY_ATTRIBUTES);
            }
            apart.run("-c", "core.splitIndex=false", "add", "-A");
            String tree = apart.run("-c", "core.splitIndex=false", "write-tree");
            return tree.equals(git.run("rev-parse", head + "^{tree}"))
                    ? head
                    : git.run(
                            "-c",
                            "user.name=" + author.name(),
                            "-c",
                            "user.email=" + author.email(),
                            "commit-tree",
                            "--no-gpg-sign",
                            "-p",
                            head,
                            "-m",
                            "Uncommitted work",
                            tree);
        } finally {
            Trees.delete(folder);
        }
    }
}
