package dev.coppice.worker.worktree;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.cache.OverlayBaseCheckouts;
import dev.coppice.worker.cache.PooledOrSharedWorktree;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.step.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lays a private layer over a checkout that attempts share. The attempt's own folder holds only what differs. */
public record OverlayWorktreeSource(
        RepositorySpec repository,
        AttemptFolder folder,
        SandboxLayout layout,
        SandboxHostPrograms machine,
        Caches caches,
        HostGit git,
        PooledOrSharedWorktreeUpdater adapter)
        implements WorktreeSource {
    private static final Logger LOG = LoggerFactory.getLogger(OverlayWorktreeSource.class);
    private static final Duration POLL = Duration.ofMillis(100);

    /** Every attempt writes the difference from the shared commit, so past this a new checkout is cheaper. */
    private static final int MOST_PERCENT_DIFFERENT = 5;

    @Override
    public Result fill(Step.Stopper stop) throws IOException, InterruptedException {
        Optional<PooledOrSharedWorktree> lower =
                caches.shared().canMountOn(machine) ? findOrCheckOut(stop) : Optional.empty();
        if (lower.isEmpty()) {
            return new Result.Unavailable();
        }
        Path stack = folder.overlay();
        FileTrees.createPrivate(stack.resolve("work"));
        Files.createSymbolicLink(stack.resolve("upper"), stack.relativize(folder.workspace()));
        if (!caches.shared().lend(lower.get(), stack.resolve("lower"))) {
            return new Result.Unavailable();
        }
        // The copy of the index is newer than the files, so git trusts it without reading them.
        FileTrees.copy(lower.get().git(), folder.git());
        return adapter.adapt(lower.get(), stop);
    }

    @Override
    public void afterFill() {
        caches.wake();
    }

    /** Empty if the checkout fails, or if the attempt is stopped. */
    private Optional<PooledOrSharedWorktree> findOrCheckOut(Step.Stopper stop)
            throws IOException, InterruptedException {
        TemplateDescription template = layout.template();
        while (true) {
            List<PooledOrSharedWorktree> known = caches.shared().of(template);
            Optional<PooledOrSharedWorktree> found = nearest(known);
            if (found.isPresent()) {
                return found;
            }
            TemplateDescription.Checkout shared = template.shared();
            TemplateDescription.Checkout wanted =
                    shared != null && (shared.commit().equals(repository.start()) || isNear(shared.commit()))
                            ? shared
                            : template.start();
            Optional<PooledOrSharedWorktree> made =
                    await(caches.shared().make(known, template, layout.turnFiles(), wanted, machine), stop);
            if (made.isEmpty() || made.get().commit().equals(wanted.commit())) {
                return made;
            }
        }
    }

    private static Optional<PooledOrSharedWorktree> await(Future<PooledOrSharedWorktree> checkout, Step.Stopper stop)
            throws IOException, InterruptedException {
        do {
            try {
                return Optional.of(checkout.get(POLL.toMillis(), TimeUnit.MILLISECONDS));
            } catch (TimeoutException notYet) {
                // The wait is short only so that a stop is noticed.
            } catch (ExecutionException e) {
                LOG.warn("cannot make a checkout to share: {}", e.getMessage());
                break;
            }
        } while (stop.check().isEmpty());
        return Optional.empty();
    }

    private Optional<PooledOrSharedWorktree> nearest(List<PooledOrSharedWorktree> known) throws IOException {
        Optional<PooledOrSharedWorktree> exact = known.stream()
                .filter(tree -> tree.commit().equals(repository.start()))
                .findFirst();
        if (exact.isPresent()) {
            return exact;
        }
        for (PooledOrSharedWorktree tree : known) {
            if (!OverlayBaseCheckouts.isTaskSpecific(tree) && isNear(tree.commit())) {
                return Optional.of(tree);
            }
        }
        return Optional.empty();
    }

    private boolean isNear(String commit) throws IOException {
        return git.offline()
                .ask("diff-tree", "-r", "-z", "--no-renames", "--name-only", commit, repository.start())
                .filter(paths -> paths.split("\0").length * 100L
                        <= (long) layout.template().files() * MOST_PERCENT_DIFFERENT)
                .isPresent();
    }
}
