package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.AgentStartupSettings;
import dev.coppice.orchestrator.agents.ResolvedAccount;
import dev.coppice.orchestrator.error.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * The account that an attempt uses, under the settings that chose it.
 *
 * @param missing why a turn would wait
 * @param refusal why no task should be queued
 */
record AccountSelectionResult(
        AgentStartupSettings settings,
        @Nullable ResolvedAccount account,
        TurnSecretsAndSetup.@Nullable Missing missing,
        @Nullable Refusal refusal) {
    boolean isReady() {
        return missing == null && refusal == null;
    }

    /** Whether nothing at all is set up, so that another shell may be asked. */
    boolean isEmpty() {
        return refusal == null && missing != null && !missing.broken();
    }

    @Nullable
    AccountPin pin() {
        return account == null || !isReady()
                ? null
                : new AccountPin(
                        account.name(),
                        account.provider(),
                        account.credential().describe(),
                        account.fingerprint(),
                        settings.model());
    }
}
