package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.worker.spec.NetworkMode;
import java.util.List;

/** An agent, and the task in which it is to run. {@code path} is where programs are sought. */
public record TurnSecretsRequest(
        ChosenAgentAndModel choice,
        CheckoutAgentSetupFinder checkout,
        Profile profile,
        NetworkMode network,
        List<String> allow,
        String path) {}
