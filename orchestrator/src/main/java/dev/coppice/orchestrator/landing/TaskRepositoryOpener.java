package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.GitConfig;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CommitAuthor;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Opens the repository of a task, with the user's environment. Blocks. */
public final class TaskRepositoryOpener {
    private final UserEnvironment user;

    public TaskRepositoryOpener(UserEnvironment user) {
        this.user = user;
    }

    HostGit git(Path repo) {
        return HostGit.in(repo, user.variables());
    }

    RepositoryWriter writer(Task task) {
        return writer(task.source().repo());
    }

    RepositoryWriter writer(Path repo) {
        return new RepositoryWriter(repo, user.variables());
    }

    ScratchMerger merger(Task task) throws IOException {
        return ScratchMerger.open(task.source().repo(), user.variables());
    }

    SourceRepository source(Task task) throws IOException {
        return SourceRepository.open(task.source().repo(), user.variables());
    }

    GitHookScriptBuilder hooks(Task task) throws IOException {
        SourceRepository source = source(task);
        return GitHookScriptBuilder.read(
                source,
                task.source().repo(),
                GitConfig.of(source.git()),
                Path.of(user.variables().getOrDefault("HOME", "/")));
    }

    Committer committer(Task task, ScratchMerger merger, CommitAuthor fallback) throws IOException {
        return Committer.of(merger, writer(task).git(), task.source().repo(), fallback, user.variables());
    }

    /** Refuses an attempt that is busy, or has no branch. */
    String tipToLand(Task task, Attempt attempt) throws IOException {
        task.requireIdle(attempt, "try again");
        return writer(task).requireTip(ResultToLand.workOf(task, attempt));
    }

    /** The branch that an attempt lands on, which must exist. */
    String target(Task task, Attempt attempt, @Nullable String into) throws IOException {
        String target = into == null ? task.target(attempt) : into;
        if (target == null) {
            throw Refusal.badInput(UserMessage.of(
                    "task " + task.id() + " did not start from a branch; name the target with ", MessageTerms.INTO));
        }
        if (target.indexOf('\0') >= 0 || writer(task).tip(target).isEmpty()) {
            throw Refusal.badInput(UserMessage.of(
                    "there is no branch '" + TerminalText.line(target, 80) + "'; name the target with ",
                    MessageTerms.INTO));
        }
        return target;
    }
}
