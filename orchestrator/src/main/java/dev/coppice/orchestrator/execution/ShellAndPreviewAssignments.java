package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.io.IOException;
import java.util.Map;

/** Describes the throwaway sandboxes in which the user tries a result. They run on this machine, and reach no model. Blocks. */
public final class ShellAndPreviewAssignments {
    private final TaskQueries tasks;
    private final ConfigLoader settings;
    private final UserEnvironment user;

    public ShellAndPreviewAssignments(TaskQueries tasks, ConfigLoader settings, UserEnvironment user) {
        this.tasks = tasks;
        this.settings = settings;
        this.user = user;
    }

    public Assignment forShell(String id) throws IOException {
        Task task = tasks.task(id);
        Attempt attempt = tasks.attempt(id);
        return assignment(task, attempt, commit(task, attempt), "shell", "", task.options());
    }

    /** It has a network of its own, so that rivals can use one port, and none can reach Coppice's. */
    Assignment forPreview(Task task, Attempt attempt, String commit, PreviewSettings preview) {
        WorkingFoldersAndServices project = task.options().project();
        NetworkMode own = task.options().network();
        NetworkMode network = own == NetworkMode.HOST ? NetworkMode.ALLOWLIST : own;
        return assignment(
                task,
                attempt,
                commit,
                PreviewServers.NAME,
                preview.run(),
                task.options()
                        .overriddenBy(TaskRequest.of(Map.of("network", network.label())))
                        .with(
                                "project",
                                new WorkingFoldersAndServices(
                                        project.folder(),
                                        project.setupFolder(),
                                        preview.folder(),
                                        project.setupInputs(),
                                        project.services())));
    }

    /** The branch as it is now, which is what the diff shows. */
    String commit(Task task, Attempt attempt) throws IOException {
        SavedWork work = attempt.findings().work();
        if (work == null) {
            throw Refusal.badInput(attempt.id() + " has no result to try, as it is "
                    + attempt.state().name() + "; `coppice shell` opens a sandbox on your own branch");
        }
        return HostGit.in(task.source().repo(), user.variables())
                .ask("rev-parse", "-q", "--verify", "refs/heads/" + work.branch())
                .orElseThrow(() -> Refusal.badInput("the branch " + work.branch()
                        + " is gone; `coppice shell --base BRANCH` opens a sandbox on any other"));
    }

    private Assignment assignment(
            Task task, Attempt attempt, String commit, String name, String script, TaskOptions options) {
        Assignment command = Assignment.ofCommand(
                task, attempt, commit, new CommandRunner.Command(name, script, true), settings.current());
        return RecordFields.with(Assignment.class, command, Map.of("options", options));
    }
}
