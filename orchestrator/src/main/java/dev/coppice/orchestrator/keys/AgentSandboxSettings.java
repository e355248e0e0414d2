package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.AgentChoice;
import dev.coppice.orchestrator.agents.CheckoutFileFinder;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.worker.spec.NetworkMode;
import java.util.List;

/** An agent, and the task in which it is to run. {@code path} is where programs are sought. */
public record AgentSandboxSettings(
        AgentChoice choice,
        CheckoutFileFinder checkout,
        Profile profile,
        NetworkMode network,
        List<String> allow,
        String path) {}
