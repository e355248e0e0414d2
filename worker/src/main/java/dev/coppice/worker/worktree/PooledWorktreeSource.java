package dev.coppice.worker.worktree;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.cache.PooledOrSharedWorktree;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.step.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** Takes a worktree that the pool has checked out in advance. */
public record PooledWorktreeSource(
        RepositorySpec repository,
        AttemptFolder folder,
        SandboxLayout layout,
        SandboxHostPrograms machine,
        Caches caches,
        PooledOrSharedWorktreeUpdater adapter)
        implements WorktreeSource {

    @Override
    public Result fill(Step.Stopper stop) throws IOException, InterruptedException {
        Optional<PooledOrSharedWorktree> taken =
                caches.trees().take(layout.template(), repository.start(), folder.box());
        if (taken.isEmpty()) {
            return new Result.Unavailable();
        }
        PooledOrSharedWorktree tree = taken.get();
        try {
            Files.move(tree.workspace(), folder.workspace(), StandardCopyOption.ATOMIC_MOVE);
            Files.move(tree.git(), folder.git(), StandardCopyOption.ATOMIC_MOVE);
            return adapter.adapt(tree, stop);
        } finally {
            FileTrees.delete(tree.folder());
        }
    }

    @Override
    public void afterFill() throws IOException {
        caches.trees().request(layout.template(), layout.turnFiles(), machine);
        caches.wake();
    }
}
