package dev.coppice.orchestrator.agents;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who makes an attempt.
 *
 * @param label shown in place of the agent's name
 * @param script run in place of the task's prompt
 * @param variables those of the queuing shell that steer the agent and hold no secret; null if no shell is known
 * @param account null until one with a credential is found
 */
public record ChosenAgentAndModel(
        String agent,
        @Nullable String model,
        @Nullable String effort,
        @Nullable String label,
        @Nullable String script,
        @Nullable Map<String, String> variables,
        @Nullable AccountPin account) {
    public static ChosenAgentAndModel of(String agent, @Nullable String model, @Nullable String effort) {
        return new ChosenAgentAndModel(agent, model, effort, null, null, null, null);
    }

    public static ChosenAgentAndModel ofScript(String label, String script) {
        return new ChosenAgentAndModel("shell", null, null, label, script, null, null);
    }

    public ChosenAgentAndModel labelled(String name) {
        return new ChosenAgentAndModel(agent, model, effort, name, script, variables, account);
    }

    public ChosenAgentAndModel pinned(@Nullable Map<String, String> shell, @Nullable AccountPin pin) {
        return new ChosenAgentAndModel(agent, model, effort, label, script, shell, pin);
    }

    /** The same provider and account, with whichever key the user now has for it. */
    public ChosenAgentAndModel withAnyKey() {
        return account == null ? this : pinned(variables, account.withAnyKey());
    }
}
