package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.OpenJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.snapshot.UserWorktreeUpdater;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The ordinary worktrees in which the user looks at results. Whoever removes one holds this lock. Blocks. */
public final class OpenedWorktrees {
    private final TaskQueries tasks;
    private final TaskRepositoryOpener repositories;
    private final Path opened;

    public OpenedWorktrees(TaskQueries tasks, TaskRepositoryOpener repositories, Path folder) {
        this.tasks = tasks;
        this.repositories = repositories;
        this.opened = folder;
    }

    /** Returns the worktree that has the branch already, if there is one. */
    public synchronized OpenJson open(String id) throws IOException {
        Task task = tasks.task(id);
        Attempt attempt = tasks.attempt(id);
        SavedWork work = ResultToLand.workOf(task, attempt);
        RepositoryWriter repository = repositories.writer(task);
        repository.requireTip(work);
        Optional<Path> existing = repository.checkoutOf(work.branch());
        if (existing.filter(Files::isDirectory).isPresent()) {
            if (isOurs(existing.get())) {
                UserWorktreeUpdater.mark(repository.git().at(existing.get()));
            }
            return new OpenJson(
                    attempt.id().toString(), work.branch(), existing.get().toString());
        }
        Path folder = FileTrees.createPrivate(opened)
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
            UserWorktreeUpdater.mark(repository.git().at(folder));
        } catch (IOException e) {
            throw Refusal.unavailable("cannot make a worktree ("
                    + TerminalText.line(String.valueOf(e.getMessage()), 300) + "); check `git worktree list`");
        }
        return new OpenJson(attempt.id().toString(), work.branch(), folder.toString());
    }

    List<Path> all() {
        return FileTrees.children(opened);
    }

    /** Returns why an opened worktree stays, if it does. */
    Optional<String> close(Path folder) {
        try {
            String id = folder.getFileName().toString().replaceFirst("-.*", "");
            Task task = tasks.task(id);
            RepositoryWriter repository = repositories.writer(task);
            if (task.group() != TaskStatus.FINISHED) {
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

    boolean isOurs(Path worktree) throws IOException {
        return Files.isDirectory(opened) && opened.toRealPath().equals(worktree.getParent());
    }

    /** A task that was added from inside a worktree finds its repository through that folder. */
    Optional<String> reasonToKeep(RepositoryWriter repository, Path worktree) throws IOException {
        Optional<TaskJson> dependent = Stream.of(TaskStatus.RUNNING, TaskStatus.WAITING, TaskStatus.REVIEW)
                .map(group -> new TaskFilter(group, worktree.toString(), Integer.MAX_VALUE, null))
                .flatMap(filter -> tasks.list(filter).stream())
                .filter(task -> task.repo().equals(worktree.toString()))
                .findFirst();
        return dependent.isPresent()
                ? dependent.map(
                        task -> "task " + task.id() + " was added in " + worktree + "; accept or discard that first")
                : repository.addedWork(worktree);
    }
}
