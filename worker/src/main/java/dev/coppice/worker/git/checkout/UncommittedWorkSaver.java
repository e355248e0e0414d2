package dev.coppice.worker.git.checkout;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchObjectGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.spec.CommitAuthor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes a commit of a checkout's files, through an index of its own. The user's index, stash and branches stay as they are. */
public final class UncommittedWorkSaver {
    private static final String MESSAGE = "Uncommitted work";

    private UncommittedWorkSaver() {}

    /**
     * A commit of uncommitted work.
     *
     * @param commit the head itself if nothing differs from it
     * @param leftOut submodules with changes of their own, and other repositories inside this one
     */
    public record Saved(String commit, List<String> leftOut) {}

    /** Whether {@link #save} made this commit, as against returning the head. */
    public static boolean isSnapshot(HostGit git, String commit) throws IOException {
        return git.ask("rev-list", "-1", "--no-commit-header", "--format=%B", commit)
                .map(String::strip)
                .equals(Optional.of(MESSAGE));
    }

    /** Ignored files are left out. The commit lasts as long as {@code temporaryRefs} is open, unless a ref names it. */
    public static Saved save(SourceRepository source, String head, CommitAuthor author, TemporaryRefs temporaryRefs)
            throws IOException {
        Path index = Path.of(source.git().run("rev-parse", "--path-format=absolute", "--git-path", "index"));
        Path folder = Files.createTempDirectory("coppice-index");
        try {
            HostGit git = ScratchObjectGit.of(source, folder.resolve("objects"));
            HostGit apart = git.with("GIT_INDEX_FILE", folder.resolve("index").toString());
            if (Files.exists(index)) {
                // With its time, by which git knows the files that it must read again.
                Files.copy(index, folder.resolve("index"), StandardCopyOption.COPY_ATTRIBUTES);
            }
            List<String> leftOut = new ArrayList<>(apart.entries("ls-files", "-z", "--others", "--exclude-standard"));
            leftOut.removeIf(path -> !path.endsWith("/"));
            List<String> add =
                    new ArrayList<>(List.of("-c", "core.splitIndex=false", "add", "-A", "--sparse", "--", "."));
            leftOut.forEach(path -> add.add(":(exclude,literal)" + path));
            apart.run(add.toArray(String[]::new));
            leftOut.addAll(apart.entries("diff-files", "-z", "--name-only", "--ignore-submodules=none"));
            String tree = apart.run("-c", "core.splitIndex=false", "write-tree");
            if (tree.equals(git.run("rev-parse", head + "^{tree}"))) {
                return new Saved(head, leftOut);
            }
            String commit = git.with(author.gitVariables())
                    .run("commit-tree", "--no-gpg-sign", "-p", head, "-m", MESSAGE, tree);
            temporaryRefs.bring(source, git, commit, List.of(head), folder);
            return new Saved(commit, leftOut);
        } finally {
            FileTrees.delete(folder);
        }
    }
}
