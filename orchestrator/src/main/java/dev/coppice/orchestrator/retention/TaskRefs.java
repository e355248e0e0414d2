package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.snapshot.SnapshotImporter;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Coppice's own refs in the user's repositories. They keep commits from git's garbage collection while a task needs
 * them, and go when it is dealt with. Every call blocks.
 */
public final class TaskRefs {

    private static final Logger LOG = LoggerFactory.getLogger(TaskRefs.class);
    static final String BASES = "refs/coppice/base/";
    private static final String EXPERIMENTS = "refs/coppice/experiments/";
    private static final int MOST_AT_ONCE = 1000;

    private final TaskStore store;
    private final UserEnvironment user;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    /** Tells this data folder's refs from those of another that works on the same repository. */
    private final String suffix;

    public TaskRefs(TaskStore store, UserEnvironment user) {
        this.store = store;
        this.user = user;
        suffix = "-" + store.read(tables -> tables.values().get("folder-id")).orElseThrow();
    }

    /** Keeps a commit whatever becomes of the user's branches. */
    public void pin(Path repo, String commit) throws IOException {
        if (!Files.isDirectory(repo)) {
            throw new IOException("the repository " + repo + " is gone; put it back first");
        }
        String ref = pinOf(commit);
        if (repo.resolve(".git").resolve(ref).toFile().length() > 0) {
            return;
        }
        try {
            git(repo).run("update-ref", ref, commit);
        } catch (IOException e) {
            if (git(repo).ask("cat-file", "-t", commit).isEmpty()
                    && git(repo).ask("rev-parse", "--git-dir").isPresent()) {
                throw new IOException(
                        "the commit " + commit.substring(0, 12) + " is no longer in " + repo + "; queue the task again",
                        e);
            }
            throw e;
        }
    }

    /** No pin is dropped meanwhile, so {@code work} can make one before it stores the task that needs it. */
    public <T> T holding(Supplier<T> work) {
        Lock reading = lock.readLock();
        reading.lock();
        try {
            return work.get();
        } finally {
            reading.unlock();
        }
    }

    /** Keeps an experiment's commit once it has no branch. Says whether git took it. */
    public boolean keepExperiment(Path repo, AttemptId id, String commit) throws IOException {
        String plain = EXPERIMENTS + id;
        boolean taken = !git(repo)
                .ask("rev-parse", "-q", "--verify", plain)
                .orElse(commit)
                .equals(commit);
        return git(repo)
                .ask("update-ref", taken ? plain + suffix : plain, commit)
                .isPresent();
    }

    /** Notes the commits that a turn saved beside its branch. */
    public void setAside(AttemptId id, List<String> commits) {
        if (!commits.isEmpty()) {
            store.apply(transaction -> commits.forEach(
                    commit -> transaction.tables().refs().addAside(id, SnapshotImporter.asideRef(commit))));
        }
    }

    /** Drops the work that an attempt has beside its branch. */
    public void dropWork(Task task, Attempt attempt) throws IOException {
        List<String> aside = store.read(tables -> tables.refs().aside(attempt.id()));
        SavedWork work = attempt.findings().work();
        if (Files.isDirectory(task.source().repo())) {
            HostGit git = git(task.source().repo());
            List<String> refs = new ArrayList<>(aside);
            if (work != null && task.experiment(attempt).isPresent()) {
                String plain = EXPERIMENTS + attempt.id();
                refs.addAll(git.run(
                                "for-each-ref",
                                "--format=%(refname)",
                                "--points-at=" + work.commit(),
                                plain,
                                plain + suffix)
                        .lines()
                        .toList());
            }
            delete(git, refs);
        }
        if (store.read(tables -> tables.refs().hasAside(attempt.id()))) {
            store.apply(transaction -> transaction.tables().refs().forgetAside(attempt.id()));
        }
    }

    /** Drops the refs of every task that has been dealt with. */
    public void sweep() {
        if (store.read(tables -> tables.refs().due(1)).isEmpty()) {
            return;
        }
        lock.writeLock().lock();
        try {
            List<Task> due = store.read(tables -> tables.refs().due(MOST_AT_ONCE).stream()
                    .map(tables.tasks()::get)
                    .toList());
            due.stream()
                    .collect(Collectors.groupingBy(task -> task.source().repo()))
                    .forEach(this::sweep);
        } finally {
            lock.writeLock().unlock();
        }
    }

    private void sweep(Path repo, List<Task> due) {
        try {
            if (Files.isDirectory(repo)) {
                dropPins(git(repo), due);
            }
            for (Task task : due) {
                for (Attempt attempt : task.attempts()) {
                    // Work that the user has not looked at may be nowhere else.
                    if (task.reviewed() || task.reviewIs(attempt, ReviewState.DISCARDED)) {
                        dropWork(task, attempt);
                    }
                }
            }
        } catch (IOException e) {
            LOG.warn("cannot delete refs in {}: {}", repo, e.getMessage());
        }
        store.apply(transaction -> due.stream()
                .filter(task -> transaction.task(task.id()).equals(task))
                .forEach(task -> transaction.tables().refs().dropped(task.id())));
    }

    String pinOf(String commit) {
        return BASES + commit + suffix;
    }

    /** The last part of each pin's name, whichever data folder made it. */
    static List<String> pins(HostGit git) throws IOException {
        return git.run("for-each-ref", "--format=%(refname:lstrip=3)", BASES)
                .lines()
                .toList();
    }

    private void dropPins(HostGit git, List<Task> due) throws IOException {
        Set<String> theirs = new HashSet<>();
        for (Task task : due) {
            theirs.add(task.source().base());
            task.targets().values().forEach(target -> theirs.add(target.handed()));
            task.attempts().stream()
                    .filter(attempt -> attempt.findings().work() != null)
                    .forEach(attempt -> theirs.add(attempt.findings().work().commit()));
        }
        Set<String> needed = store.read(tables -> tables.refs().needed());
        boolean othersToo = !store.read(tables -> tables.refs().anyLaterTurn());
        delete(
                git,
                pins(git).stream()
                        .filter(pin -> pin.endsWith(suffix))
                        .map(pin -> pin.substring(0, pin.length() - suffix.length()))
                        .filter(commit -> !needed.contains(commit) && (othersToo || theirs.contains(commit)))
                        .map(this::pinOf)
                        .toList());
    }

    private static void delete(HostGit git, List<String> refs) throws IOException {
        if (!refs.isEmpty()) {
            git.feed(refs.stream().map(ref -> "delete " + ref).toList(), "update-ref", "--stdin");
        }
    }

    private HostGit git(Path repo) {
        return HostGit.in(repo, user.variables());
    }
}
