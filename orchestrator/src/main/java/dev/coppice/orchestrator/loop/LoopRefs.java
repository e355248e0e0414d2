package dev.coppice.orchestrator.loop;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TitleAndBranchNamer;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.snapshot.SnapshotImporter;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A loop's refs in the user's repository. Each change is safe to repeat after a crash. */
record LoopRefs(Task task, SourceRepository source, TaskRefs refs, CommitAuthor author) {

    /** Adds the experiment's files as one commit. Its dates are fixed, so that a second try makes the same one. */
    SavedWork keep(Attempt attempt, Experiment experiment, double before) throws IOException {
        Attempt own = task.attempts().get(0);
        SavedWork branch = own.findings().work();
        String value = ImproveJson.number(requireNonNull(experiment.value()));
        String message =
                TerminalText.line(task.title(), 50) + ": " + ImproveJson.number(before) + " -> " + value + "\n\n"
                        + (attempt.summary().isEmpty() ? "" : attempt.summary() + "\n\n")
                        + "Kept by Coppice from round " + experiment.round() + ", attempt " + attempt.id() + " ("
                        + attempt.choice().agent() + ").\n\n"
                        + "Metric: " + value;
        Map<String, String> variables =
                author.gitVariablesAt(requireNonNull(attempt.turn().endedAt()));
        String tree = requireNonNull(attempt.findings().work()).commit() + "^{tree}";
        RepositorySpec spec = new RepositorySpec(
                task.source().repo(),
                task.source().base(),
                task.source().branch(),
                experiment.base(),
                branch == null ? TitleAndBranchNamer.branch(own.id(), task.title()) : branch.branch(),
                branch != null,
                message,
                author,
                List.of(),
                List.of());
        return new SnapshotImporter(source, spec)
                .commit(variables, "commit-tree", "--no-gpg-sign", "-p", experiment.base(), "-m", message, tree);
    }

    /** Takes a judged experiment off the list of branches, unless the user has taken its branch up. */
    void retire(Attempt attempt) throws IOException {
        SavedWork work = attempt.findings().work();
        if (work != null && refs.keepExperiment(task.source().repo(), attempt.id(), work.commit())) {
            String ref = "refs/heads/" + work.branch();
            if (!source.checkedOut().contains(ref)) {
                source.git().ask("update-ref", "--no-deref", "-d", ref, work.commit());
            }
        }
    }
}
