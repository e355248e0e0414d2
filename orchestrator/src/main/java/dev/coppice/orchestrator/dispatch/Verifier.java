package dev.coppice.orchestrator.dispatch;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.keys.Grant;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.AttemptSpec;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SetupSharing;
import dev.coppice.worker.spec.Spent;
import dev.coppice.worker.spec.TurnObserver;
import java.io.IOException;
import java.util.Optional;

/** Runs a task's setup and one command on any commit, in a fresh sandbox like its attempts'. Blocks. */
public final class Verifier {
    private final Dispatcher.Parts parts;

    public Verifier(Dispatcher.Parts parts) {
        this.parts = parts;
    }

    /** The command takes the place of the check, in the result too. */
    public AttemptResult run(Task task, Attempt attempt, String commit, String command, TurnObserver observer)
            throws IOException, InterruptedException {
        SpecWriter writer = new SpecWriter(parts.settings(), parts.keyring(), task, attempt);
        Grant grant = writer.grant(Optional.empty());
        if (!grant.canMask()) {
            throw Refusal.unavailable(grant.missing().orElseThrow().reason());
        }
        AttemptSpec own = writer.write(grant, false);
        RepositorySpec source = own.repository();
        RepositorySpec repository = new RepositorySpec(
                source.root(),
                commit,
                source.baseBranch(),
                commit,
                source.branch(),
                false,
                source.message(),
                source.author(),
                source.include());
        AttemptSpec spec = new AttemptSpec(
                idOf(attempt.id()),
                1,
                "",
                own.setup(),
                own.setupSharing() == null
                        ? null
                        : new SetupSharing(own.setupSharing().profile(), false),
                command,
                false,
                repository,
                own.agent(),
                own.sandbox(),
                own.budget(),
                Spent.NOTHING);
        return parts.worker().verify(spec, grant.secrets(), observer);
    }

    /** Ends a check that an earlier server left running. */
    public void abandon(AttemptId id) throws IOException, InterruptedException {
        parts.worker().abandon(idOf(id));
    }

    private static String idOf(AttemptId id) {
        return id + "-check";
    }
}
