package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.AgentChoice;
import dev.coppice.orchestrator.agents.CheckoutAgentFiles;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.worker.spec.NetworkMode;
import java.util.List;

/** An agent, and the task in which it is to run. {@code path} is where programs are sought. */
public record AgentInTask(
        AgentChoice choice,
        CheckoutAgentFiles checkout,
        Profile profile,
        NetworkMode network,
        List<String> allow,
        String path) {}
