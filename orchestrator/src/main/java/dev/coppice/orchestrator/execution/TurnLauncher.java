package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.turn.TurnRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Runs an assignment on this machine, be that the server or a worker, or adopts it if it has begun. Blocks. */
public final class TurnLauncher {
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TurnRunner runner;
    private final List<Path> hidden;

    /** {@code hidden} are files with secrets that no setting names. */
    public TurnLauncher(ConfigLoader settings, UserEnvironment user, TurnRunner runner, List<Path> hidden) {
        this.settings = settings;
        this.user = user;
        this.runner = runner;
        this.hidden = hidden;
    }

    /** What depends on the machine's part in the fleet. */
    public interface Host extends TurnObserver {
        /** Readies the repository that the sandbox is made from. Not called for a turn that is adopted. */
        RepositorySpec repository() throws IOException, InterruptedException;

        /** Whether the worktree and home of the last turn are there to go on from. */
        boolean canContinue();

        /** Whether an adopted turn is to wait for the secrets that its output is masked with. */
        boolean waitsToMask();

        /** Told of a change to what the attempt keeps of its shell and account. */
        default void accountChosen(ChosenAgentAndModel choice) {}
    }

    /** {@code spec} is what really ran, which for an adopted turn an earlier server wrote. */
    public record Finished(TurnSpec spec, TurnResult result) {}

    public Finished run(Assignment assignment, TaskSecrets secrets, Host host)
            throws IOException, InterruptedException, MissingSecretException {
        Optional<TurnSpec> adopted = !assignment.runsAgent()
                ? Optional.empty()
                : runner.begun(assignment.id(), assignment.attempt().turn().number());
        TurnSpecBuilder writer;
        try {
            writer = new TurnSpecBuilder(settings, user, assignment, hidden);
        } catch (Refusal gone) {
            // Its agent or profile was removed since. A sandbox that runs must be collected all the same.
            TurnSpec spec = adopted.orElseThrow(() -> gone);
            return new Finished(spec, runner.run(spec, secrets.nothing(), host));
        }
        TurnSecretsAndSetup given = writer.secrets(secrets, adopted);
        // A command needs no model, and a running agent can wait for its key at the gateway.
        boolean blocked = adopted.isPresent()
                ? !given.canMask() && host.waitsToMask()
                : assignment.runsAgent() || !given.canMask();
        if (blocked && given.missing().isPresent()) {
            throw new MissingSecretException(given.missing().get(), adopted.isPresent());
        }
        if (adopted.isEmpty() && given.refusal().isPresent()) {
            throw given.refusal().get();
        }
        if (adopted.isEmpty() && !given.choice().equals(assignment.attempt().choice())) {
            host.accountChosen(given.choice());
        }
        TurnSpec spec =
                adopted.isPresent() ? adopted.get() : writer.write(host.repository(), given, host.canContinue());
        String command = assignment.commandName();
        TurnResult result = assignment.runsAgent()
                ? runner.run(spec, given.secrets(), host)
                : runner.runCommand(spec, "the " + command, assignment.carryFrom(), given.secrets(), host);
        if (assignment.isThrowaway()) {
            runner.storage().abandon(spec.id());
        }
        return new Finished(spec, result);
    }
}
