package dev.coppice.worker.warm;

import dev.coppice.worker.files.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A worktree of the pool with its private repository. The folder's name begins with its commit. */
public record Tree(Path folder) {
    static Tree fresh(Path parent, String commit) {
        return new Tree(parent.resolve(commit + "-" + UUID.randomUUID()));
    }

    static List<Tree> in(Path parent) {
        return Trees.children(parent).stream().map(Tree::new).toList();
    }

    public String commit() {
        String name = folder.getFileName().toString();
        return name.substring(0, name.indexOf('-'));
    }

    public Path workspace() {
        return folder.resolve("workspace");
    }

    public Path git() {
        return folder.resolve("git");
    }

    /** Where the scripts leave their results. */
    public Path out() {
        return folder.resolve("out");
    }

    /** Whoever moves a tree owns it. Empty if another was first. */
    Optional<Tree> moveTo(Path parent, String commit) throws IOException {
        Tree moved = fresh(Trees.createPrivate(parent), commit);
        try {
            Files.move(folder, moved.folder, StandardCopyOption.ATOMIC_MOVE);
            return Optional.of(moved);
        } catch (NoSuchFileException taken) {
            return Optional.empty();
        }
    }
}
