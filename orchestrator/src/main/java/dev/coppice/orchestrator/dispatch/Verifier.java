package dev.coppice.orchestrator.dispatch;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.keys.Grant;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.AttemptResult;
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
        Assignment assignment = Assignment.toCheck(
                task, attempt, commit, command, parts.settings().current());
        if (task.options().on() != null) {
            return parts.remoteChecks().run(assignment, !attempt.state().ended(), observer);
        }
        SpecWriter writer = new SpecWriter(parts.settings(), parts.keyring(), task.options(), attempt);
        Grant grant = writer.grant(Optional.empty());
        if (!grant.canMask()) {
            throw Refusal.unavailable(grant.missing().orElseThrow().reason());
        }
        return parts.worker()
                .verify(writer.write(assignment, assignment.repository(), grant, false), grant.secrets(), observer);
    }

    /** Ends a check that an earlier server left running. */
    public void abandon(AttemptId id) throws IOException, InterruptedException {
        parts.worker().abandon(Assignment.checkId(id));
    }
}
