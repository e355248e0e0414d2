package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.api.OpenJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.dispatch.Disk;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Group;
import dev.coppice.orchestrator.task.Reference;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens results for the user, and removes what Coppice made: never anything that the user has added to. Blocks. */
public final class Cleanup {
    private final Landings.Parts parts;
    private final Disk disk;
    private final Path opened;

    public Cleanup(Landings.Parts parts, Disk disk) {
        this.parts = parts;
        this.disk = disk;
        this.opened = parts.settings().folders().data().resolve("worktrees");
    }

    /** Returns the worktree that has the branch already, if there is one. */
    public synchronized OpenJson open(String id) throws IOException {
        Task task = parts.tasks().task(id);
        Attempt attempt = parts.tasks().attempt(id);
        Work work = Landings.workOf(task, attempt);
        UserRepository repository = repository(task);
        repository.requireTip(work);
        Optional<Path> existing = repository.checkoutOf(work.branch());
        if (existing.filter(Files::isDirectory).isPresent()) {
            return new OpenJson(
                    attempt.id().toString(), work.branch(), existing.get().toString());
        }
        Path folder = Trees.createPrivate(opened)
                .toRealPath()
                .resolve(work.branch().substring(work.branch().indexOf('/') + 1));
        try {
            // Only to take the place of a worktree whose folder was deleted by hand.
            repository
                    .git()
                    .run(
                            "worktree",
                            "add",
                            "-q",
                            existing.isPresent() ? "--force" : "--no-force",
                            folder.toString(),
                            work.branch());
        } catch (IOException e) {
            throw Refusal.unavailable("cannot make a worktree ("
                    + TerminalText.line(String.valueOf(e.getMessage()), 300) + "); check `git worktree list`");
        }
        return new OpenJson(attempt.id().toString(), work.branch(), folder.toString());
    }

    /** Drops an attempt's branch and worktrees, or those of a whole task. If any is refused, none is touched. */
    public synchronized TaskJson discard(String id) throws IOException {
        Task seen = parts.tasks().task(id);
        Reference named = Tasks.reference(id);
        List<AttemptId> ids = seen.attempts(named).stream()
                // Of several attempts, the one that was chosen goes only when it is named.
                .filter(attempt -> seen.attempts(named).size() == 1
                        || !seen.review(attempt).map(ReviewJson::landed).orElse(false))
                .filter(attempt -> !seen.reviewIs(attempt, ReviewJson.DISCARDED))
                .map(Attempt::id)
                .toList();
        Task task = parts.book().begin(seen.id(), ids, ReviewJson.of(ReviewJson.WORKING, "discarding", null));
        Map<AttemptId, ReviewJson> done = new HashMap<>();
        try {
            List<Attempt> withBranches = ids.stream()
                    .map(task::attempt)
                    .filter(attempt -> task.work(attempt).isPresent()
                            && Files.isDirectory(task.source().repo()))
                    .toList();
            for (Attempt attempt : withBranches) {
                requireOnlyOurs(repository(task), attempt.id(), Landings.workOf(task, attempt));
            }
            for (AttemptId attempt : ids) {
                Optional<Work> work = task.work(task.attempt(attempt));
                if (withBranches.contains(task.attempt(attempt))) {
                    remove(repository(task), work.orElseThrow());
                }
                String undo = work.map(gone -> "; `git branch " + gone.branch() + " "
                                + gone.commit().substring(0, 12) + "` brings it back")
                        .orElse("");
                done.put(attempt, ReviewJson.of(ReviewJson.DISCARDED, "discarded " + attempt + undo, null));
            }
        } finally {
            disk.drop(done.keySet());
            ids.forEach(attempt -> parts.book()
                    .record(attempt, done.getOrDefault(attempt, task.reviews().get(attempt.number()))));
        }
        return parts.tasks().get(id);
    }

    private void requireOnlyOurs(UserRepository repository, AttemptId id, Work work) throws IOException {
        String refused = id + " is not discarded: ";
        if (repository
                .tip(work.branch())
                .filter(tip -> !tip.equals(work.commit()))
                .isPresent()) {
            throw Refusal.badInput(
                    refused + work.branch() + " has commits of yours; delete the branch with git if you mean to");
        }
        Optional<Path> checkout = repository.checkoutOf(work.branch());
        if (checkout.isPresent() && !isOurs(checkout.get())) {
            throw Refusal.badInput(
                    refused + "its branch is checked out in " + checkout.get() + "; switch to another there first");
        }
        Optional<String> added = checkout.isEmpty() ? Optional.empty() : repository.addedWork(checkout.get());
        if (added.isPresent()) {
            throw Refusal.badInput(refused + added.get() + "; move or delete them first");
        }
    }

    private void remove(UserRepository repository, Work work) throws IOException {
        Optional<Path> checkout = repository.checkoutOf(work.branch());
        if (checkout.isPresent()) {
            repository.git().run("worktree", "remove", checkout.get().toString());
        }
        if (repository.tip(work.branch()).isPresent()) {
            repository.git().run("update-ref", "--no-deref", "-d", "refs/heads/" + work.branch(), work.commit());
        }
    }

    /** Removes ended attempts' worktrees and homes, and opened worktrees of tasks that are dealt with. Branches and logs stay. */
    public synchronized CleanJson clean() throws IOException {
        CleanJson reclaimed = disk.reclaimAll();
        List<String> kept = new ArrayList<>(reclaimed.kept());
        int removed = reclaimed.worktrees();
        long freed = reclaimed.freedBytes();
        for (Path folder : Trees.children(opened)) {
            long size = DiskUse.bytes(folder);
            Optional<String> reason = close(folder.toRealPath());
            reason.ifPresent(kept::add);
            removed += reason.isEmpty() ? 1 : 0;
            freed += reason.isEmpty() ? size : 0;
        }
        return new CleanJson(removed, freed, reclaimed.diskBytes(), reclaimed.freeBytes(), kept);
    }

    /** Returns why an opened worktree stays, if it does. */
    private Optional<String> close(Path folder) {
        try {
            String id = folder.getFileName().toString().replaceFirst("-.*", "");
            Task task = parts.tasks().task(id);
            UserRepository repository = repository(task);
            if (task.group() != Group.FINISHED
                    || !repository.checkoutOf("coppice/" + folder.getFileName()).equals(Optional.of(folder))) {
                return Optional.of(folder + " may be in use; accept or discard " + id + " first");
            }
            Optional<String> added = repository.addedWork(folder);
            if (added.isEmpty()) {
                repository.git().run("worktree", "remove", folder.toString());
            }
            return added;
        } catch (IOException | Refusal e) {
            return Optional.of(folder + " stays: " + TerminalText.line(String.valueOf(e.getMessage()), 300));
        }
    }

    private boolean isOurs(Path worktree) throws IOException {
        return Files.isDirectory(opened) && opened.toRealPath().equals(worktree.getParent());
    }

    private UserRepository repository(Task task) {
        return new UserRepository(task.source().repo(), parts.keyring().environment());
    }
}
