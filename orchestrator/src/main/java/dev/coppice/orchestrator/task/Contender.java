package dev.coppice.orchestrator.task;

import org.jspecify.annotations.Nullable;

/**
 * Who makes an attempt.
 *
 * @param label shown in place of the agent's name
 * @param script run in place of the task's prompt
 */
public record Contender(
        String agent,
        @Nullable String model,
        @Nullable String label,
        @Nullable String script) {
    public Contender labelled(String name) {
        return new Contender(agent, model, name, script);
    }
}
