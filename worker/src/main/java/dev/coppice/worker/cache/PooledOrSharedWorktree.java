package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A pooled or shared worktree, with its private repository. The folder's name begins with its commit. */
public record PooledOrSharedWorktree(Path folder) {
    static PooledOrSharedWorktree newIn(Path parent, String commit) {
        return new PooledOrSharedWorktree(parent.resolve(commit + "-" + UUID.randomUUID()));
    }

    /** Those that are ready in one repository's folder of a cache. */
    static List<PooledOrSharedWorktree> readyIn(Path folder) {
        return in(PooledOrSharedWorktreeFactory.ready(folder));
    }

    static List<PooledOrSharedWorktree> in(Path parent) {
        return FileTrees.children(parent).stream()
                .map(PooledOrSharedWorktree::new)
                .toList();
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
    Optional<PooledOrSharedWorktree> moveTo(Path parent, String commit) throws IOException {
        PooledOrSharedWorktree moved = newIn(FileTrees.createPrivate(parent), commit);
        try {
            Files.move(folder, moved.folder, StandardCopyOption.ATOMIC_MOVE);
            return Optional.of(moved);
        } catch (NoSuchFileException taken) {
            return Optional.empty();
        }
    }
}
