package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.util.List;

/** Merges what others have pushed to a result's remote branch into the attempt's own. Blocks. */
public record PushedCommitMerger(TaskStore store, TaskRepositoryOpener repositories, ConfigLoader settings) {
    /** What became of the commits that others have pushed. */
    public sealed interface Intake {
        /** The attempt's branch holds them all, and is at {@code tip}. */
        record Joined(String tip) implements Intake {}

        /** {@code commit} conflicts with the attempt's work. */
        record Conflict(String commit) implements Intake {}
    }

    /** Brings {@code theirs}, the remote branch's tip, into the attempt's branch. */
    public Intake takeIn(Task task, PushedBranch pushed, String theirs) throws IOException {
        RepositoryWriter repository = repositories.writer(task);
        SavedWork work = ResultToLand.workOf(task, task.attempt(pushed.attempt()));
        String ours = repository.requireTip(work);
        HostGit git = repository.git();
        // After a forced push, only what was not pushed yet goes on top: a merge would bring back what they dropped.
        boolean rewritten = !git.isAncestor(pushed.commit(), theirs) && git.isAncestor(pushed.commit(), ours);
        boolean holdsTheirs = git.isAncestor(theirs, ours);
        if (holdsTheirs && (!rewritten || !git.isAncestor(theirs, pushed.commit()))) {
            return new Intake.Joined(ours);
        }
        try (ScratchMerger merger = repositories.merger(task)) {
            String joined = theirs;
            if (!git.isAncestor(ours, rewritten ? pushed.commit() : theirs)) {
                ScratchMerger.Merged merged =
                        rewritten ? merger.apply(pushed.commit(), ours, theirs) : merger.merge(ours, theirs);
                if (!merged.clean()) {
                    return new Intake.Conflict(theirs);
                }
                joined = merger.commit(
                        merged.tree(),
                        rewritten ? List.of(theirs) : List.of(ours, theirs),
                        (rewritten
                                        ? "Continue the work of " + pushed.attempt() + " on "
                                        : "Merge what others pushed to ")
                                + pushed.name() + "\n",
                        settings.current().author().gitVariables());
                merger.keep(joined, List.of(ours, theirs));
            }
            if (!repository.advance(work.branch(), ours, joined, new LandingCancellation())) {
                throw Refusal.unavailable(work.branch() + " moved meanwhile; try again");
            }
            store.apply(transaction -> transaction.tables().pushes().save(pushed.at(theirs)));
            return new Intake.Joined(joined);
        }
    }

    /** Whether git could not merge the two commits by itself. */
    public boolean conflict(Task task, String one, String other) throws IOException {
        try (ScratchMerger merger = repositories.merger(task)) {
            return !merger.merge(one, other).clean();
        }
    }
}
