package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.turn.TurnRunner;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** Runs commands wherever the task's attempts run: on this machine, or on a worker. */
public final class LocalOrRemoteCommandRunner implements CommandRunner {
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TaskSecretStore secretStore;
    private final TurnRunner runner;
    private final RemoteCommandRunner remote;

    public LocalOrRemoteCommandRunner(
            ConfigLoader settings,
            UserEnvironment user,
            TaskSecretStore secretStore,
            TurnRunner runner,
            RemoteCommandRunner remote) {
        this.settings = settings;
        this.user = user;
        this.secretStore = secretStore;
        this.runner = runner;
        this.remote = remote;
    }

    @Override
    public TurnResult run(Task task, Attempt attempt, String commit, Command command, TurnObserver observer)
            throws IOException, InterruptedException, MissingSecretException {
        // Once the attempt has ended, what was read for it may be out of date.
        return run(
                task,
                Assignment.ofCommand(task, attempt, commit, command, settings.current()),
                command.forEvidence() || !attempt.ended(),
                observer);
    }

    @Override
    public TurnResult ask(Task task, Question question, TurnObserver observer)
            throws IOException, InterruptedException, MissingSecretException {
        return run(task, Assignment.ofQuestion(task, question, settings.current()), true, observer);
    }

    private TurnResult run(Task task, Assignment assignment, boolean unattended, TurnObserver observer)
            throws IOException, InterruptedException, MissingSecretException {
        if (task.options().request().on() != null) {
            return remote.run(assignment, unattended, observer);
        }
        TaskSecrets secrets = unattended ? secretStore.secretsOf(task.id()) : secretStore.freshSecrets();
        return new TurnLauncher(settings, user, runner, List.of())
                .run(assignment, secrets, new CommandHost(assignment.repository(), observer))
                .result();
    }

    @Override
    public void abandon(AttemptId id, String name) throws IOException, InterruptedException {
        runner.storage().abandon(Assignment.commandId(id, name));
    }

    private record CommandHost(RepositorySpec repository, TurnObserver observer) implements TurnLauncher.Host {
        @Override
        public boolean canContinue() {
            return false;
        }

        @Override
        public boolean waitsToMask() {
            return true;
        }

        @Override
        public void phaseStarted(Phase phase, @Nullable Instant deadline) {
            observer.phaseStarted(phase, deadline);
        }

        @Override
        public void spent(ModelUsage spent) {
            observer.spent(spent);
        }

        @Override
        public Optional<Verdict> stopRequest() {
            return observer.stopRequest();
        }
    }
}
