package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices results that the user has dealt with in git: a branch was merged, or all of a task's were deleted. */
public final class MergedBranchWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(MergedBranchWatcher.class);
    private static final int MOST_AT_ONCE = 1000;

    private final TaskStore store;
    private final UserEnvironment user;

    public MergedBranchWatcher(TaskStore store, UserEnvironment user) {
        this.store = store;
        this.user = user;
    }

    private record Target(Path repo, String revision) {}

    /** Blocks. */
    public void refresh() {
        List<Task> page = unreviewed(null);
        while (!page.isEmpty()) {
            page.stream()
                    .filter(task -> !branches(task).isEmpty())
                    .collect(Collectors.groupingBy(task -> new Target(
                            task.source().repo(),
                            task.source().branch() == null
                                    ? "HEAD"
                                    : "refs/heads/" + task.source().branch())))
                    .forEach(this::refresh);
            page = unreviewed(page.get(page.size() - 1).id());
        }
    }

    private List<Task> unreviewed(@Nullable Long before) {
        return store.read(tables -> tables.tasks().list(new TaskFilter(TaskStatus.REVIEW, null, MOST_AT_ONCE, before)));
    }

    private void refresh(Target target, List<Task> waiting) {
        HostGit git = HostGit.in(target.repo(), user.variables());
        try {
            String format = "--format=%(refname:lstrip=2)";
            Set<String> existing = git.run("for-each-ref", format, "refs/heads/coppice")
                    .lines()
                    .collect(Collectors.toSet());
            Set<String> merged = git.ask("for-each-ref", format, "--merged=" + target.revision(), "refs/heads/coppice")
                    .orElse("")
                    .lines()
                    .collect(Collectors.toSet());
            waiting.stream()
                    .filter(task -> branches(task).stream().noneMatch(existing::contains)
                            || branches(task).stream().anyMatch(merged::contains))
                    .forEach(this::markReviewed);
        } catch (IOException e) {
            LOG.debug("cannot list the branches of {}", target.repo(), e);
        }
    }

    private void markReviewed(Task seen) {
        store.apply(transaction -> {
            if (transaction.task(seen.id()).equals(seen)) {
                transaction.tables().tasks().setReviewed(seen.id(), true);
                transaction.taskChanged(seen.id());
            }
        });
    }

    private static List<String> branches(Task task) {
        return task.attempts().stream()
                .flatMap(attempt -> task.work(attempt).stream())
                .map(SavedWork::branch)
                .toList();
    }
}
