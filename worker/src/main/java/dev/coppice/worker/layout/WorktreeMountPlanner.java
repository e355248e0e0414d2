package dev.coppice.worker.layout;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.TurnSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Chooses where the user's commands see the worktree: at the checkout's own path, unless the sandbox needs that. */
final class WorktreeMountPlanner {
    private WorktreeMountPlanner() {}

    static Path of(TurnSpec spec, ReadableHostPaths readable) {
        Path checkout = spec.sandbox().checkout();
        boolean holdsAgentFolder = spec.agent().setup().folders().stream()
                .anyMatch(folder ->
                        OptionalHostFiles.realPath(folder).orElse(folder).startsWith(checkout));
        boolean isSystemFolder = SandboxRootSystem.isSystem(checkout) && checkout.getNameCount() < 3;
        // No mount point can be made in a read-only folder, as on a worker that lacks this path.
        boolean lacksMountPoint = !Files.isDirectory(checkout)
                && (SandboxRootSystem.isSystem(checkout)
                        || spec.sandbox().home().readOnly().stream().anyMatch(checkout::startsWith));
        return readable.mayCover(checkout) && !holdsAgentFolder && !isSystemFolder && !lacksMountPoint
                ? checkout
                : SandboxPaths.WORKSPACE;
    }

    /** The worktree and its repository at {@code path}, and their fixed names as links. */
    static List<Mount> mounts(AttemptFolder folder, Path path) {
        List<Mount> mounts = new ArrayList<>(List.of(
                Mount.writable(folder.workspace(), path),
                Mount.writable(folder.git(), path.resolve(".git")),
                Mount.link(path.resolve(".git"), SandboxPaths.GIT)));
        if (!path.equals(SandboxPaths.WORKSPACE)) {
            mounts.add(Mount.link(path, SandboxPaths.WORKSPACE));
        }
        return mounts;
    }

    /** For git's sandbox, which has the fixed names. What the agent wrote may name {@code path}. */
    static List<Mount> mountsForGit(AttemptFolder folder, Path path) {
        List<Mount> mounts = new ArrayList<>(List.of(
                Mount.writable(folder.workspace(), SandboxPaths.WORKSPACE),
                Mount.writable(folder.git(), SandboxPaths.WORKSPACE.resolve(".git")),
                Mount.writable(folder.git(), SandboxPaths.GIT)));
        if (!path.equals(SandboxPaths.WORKSPACE) && !SandboxRootSystem.isSystem(path) && !path.startsWith("/box")) {
            mounts.add(Mount.link(SandboxPaths.WORKSPACE, path));
        }
        return mounts;
    }

    /** Builds write beside a checkout, as in {@code ../build}. Empty if a mount covers that folder already. */
    static Optional<Mount> parent(AttemptFolder folder, Path path, ReadableHostPaths readable, List<Mount> others)
            throws IOException {
        Path parent = path.resolveSibling("");
        return path.getNameCount() > 1
                        && readable.mayCover(parent)
                        && others.stream().noneMatch(other -> parent.startsWith(other.target()))
                ? Optional.of(Mount.writable(FileTrees.createPrivate(folder.beside()), parent))
                : Optional.empty();
    }
}
