package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.machine.BootId;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.turn.AttemptStorage;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Hands an attempt's agent to the user's terminal. Blocks. */
public record AttachService(
        TaskStore store,
        TaskQueries tasks,
        ConfigLoader settings,
        TaskSecretStore secretStore,
        AttemptStorage storage) {
    /** The turn uses the attempt's {@link UserTerminalOffer}, and changes nothing if nobody is there. */
    public TaskJson attach(String id, Map<String, String> environment) throws IOException {
        TaskReference reference = TaskQueries.reference(id);
        String bootId = BootId.current();
        secretStore.renew(tasks.task(id).id(), environment);
        return tasks.view(store.change(transaction -> {
            Task task = TaskQueries.find(transaction.tables(), reference);
            Attempt attempt = TaskQueries.only(task, reference);
            check(task, attempt);
            return TaskControls.reopen(transaction, task, List.of(AttemptTransitions.attach(attempt, bootId)));
        }));
    }

    private void check(Task task, Attempt attempt) {
        AttemptId id = attempt.id();
        String agent = attempt.choice().agent();
        AgentDefinition definition = settings.current().definition(agent);
        String instead = "; use `coppice reply " + id + "` or `coppice shell " + id + "`";
        if (task.options().request().on() != null || task.options().goal() != null) {
            throw Refusal.badInput(id
                    + (task.options().request().on() != null ? " runs on a worker" : " is part of a loop")
                    + instead);
        }
        if (definition.attachArgs().isEmpty()) {
            throw Refusal.badInput(
                    "the agent " + agent + " has no attachArgs in config.yaml; add those that open its own screen");
        }
        if (attempt.turn().instruction().planOnly()) {
            throw Refusal.badInput(
                    id + " only makes a plan so far; approve that first, with `coppice reply " + id + " --approve`");
        }
        if (attempt.state() instanceof AttemptState.Running running
                && attempt.stopReason().isEmpty()) {
            if (attempt.turn().instruction().kind() == TurnKind.ATTACH) {
                throw Refusal.badInput(id + " is attached already; leave that screen first");
            }
            if (running.phase().compareTo(Phase.AGENT) < 0) {
                throw Refusal.badInput("the agent of " + id + " has not started yet; try again when it has");
            }
            return;
        }
        task.requireIdle(attempt, "attach");
        if (!storage.canContinue(id.toString())
                || (!definition.resumeArgs().isEmpty() && attempt.session().isEmpty())) {
            throw Refusal.badInput(id + " has no conversation that is still kept" + instead);
        }
    }
}
