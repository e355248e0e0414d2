package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.api.OpenJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.dispatch.Disk;
import dev.coppice.orchestrator.improve.LoopRefs;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Group;
import dev.coppice.orchestrator.task.Reference;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskFilter;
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
import java.util.stream.Stream;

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
        UserRepository repository = parts.repository(task);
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
            Map<AttemptId, List<ResultBranch>> branches = new HashMap<>();
            for (AttemptId attempt : ids) {
                branches.put(attempt, removableBranches(task, attempt));
            }
            for (AttemptId attempt : ids) {
                Optional<Work> work = task.work(task.attempt(attempt));
                for (ResultBranch branch : branches.getOrDefault(attempt, List.of())) {
                    remove(parts.repository(task), branch);
                }
                if (task.experiment(task.attempt(attempt)).isPresent()
                        && Files.isDirectory(task.source().repo())) {
                    parts.repository(task).git().ask("update-ref", "-d", LoopRefs.experimentRef(attempt));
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

    private List<ResultBranch> removableBranches(Task task, AttemptId id) throws IOException {
        Optional<Work> work = task.work(task.attempt(id));
        if (work.isEmpty() || !Files.isDirectory(task.source().repo())) {
            return List.of();
        }
        List<ResultBranch> branches = ResultBranch.of(parts.repository(task), work.get());
        for (ResultBranch branch : branches) {
            Optional<String> reason = reasonToKeep(parts.repository(task), branch);
            if (reason.isPresent()) {
                throw Refusal.badInput(id + " is not discarded: " + reason.get());
            }
        }
        return branches;
    }

    private Optional<String> reasonToKeep(UserRepository repository, ResultBranch branch) throws IOException {
        if (branch.hasUsersCommits()) {
            return Optional.of(branch.name() + " has commits of yours; delete the branch with git if you mean to");
        }
        Optional<Path> checkout = repository.checkoutOf(branch.name());
        if (checkout.isEmpty()) {
            return Optional.empty();
        }
        return isOurs(checkout.get())
                ? reasonToKeep(repository, checkout.get())
                : Optional.of("its branch is checked out in " + checkout.get() + "; switch to another there first");
    }

    /** A task that was added from inside a worktree finds its repository through that folder. */
    private Optional<String> reasonToKeep(UserRepository repository, Path worktree) throws IOException {
        Optional<TaskJson> dependent = Stream.of(Group.RUNNING, Group.WAITING, Group.REVIEW)
                .map(group -> new TaskFilter(group, worktree.toString(), Integer.MAX_VALUE, null))
                .flatMap(filter -> parts.tasks().list(filter).stream())
                .filter(task -> task.repo().equals(worktree.toString()))
                .findFirst();
        return dependent.isPresent()
                ? dependent.map(
                        task -> "task " + task.id() + " was added in " + worktree + "; accept or discard that first")
                : repository.addedWork(worktree);
    }

    private static void remove(UserRepository repository, ResultBranch branch) throws IOException {
        Optional<Path> checkout = repository.checkoutOf(branch.name());
        if (checkout.isPresent()) {
            repository.git().run("worktree", "remove", checkout.get().toString());
        }
        repository.git().run("update-ref", "--no-deref", "-d", "refs/heads/" + branch.name(), branch.tip());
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
            UserRepository repository = parts.repository(task);
            if (task.group() != Group.FINISHED) {
                return Optional.of(folder + " may be in use; accept or discard " + id + " first");
            }
            if (!repository.checkoutOf("coppice/" + folder.getFileName()).equals(Optional.of(folder))) {
                return Optional.of(
                        folder + " has left its branch; remove it with `git worktree remove` if you mean to");
            }
            Optional<String> added = reasonToKeep(repository, folder);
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
}
