package dev.coppice.orchestrator.agents;

import org.jspecify.annotations.Nullable;

/**
 * The account that a task keeps. It is stored, so it holds no secret.
 *
 * @param provider the base URL
 * @param credential where the key comes from, in words; empty if only the upstream of a running turn is known
 * @param fingerprint tells a shell's key from another shell's; null for any other kind of key
 * @param model the one that the agent's own settings name
 */
public record AccountPin(
        String name,
        String provider,
        String credential,
        @Nullable String fingerprint,
        @Nullable String model) {
    public boolean names(ResolvedAccount account) {
        return name.equals(account.name())
                && (provider.equals(account.provider())
                        || (credential.isEmpty()
                                && provider.equals(account.upstream().toString())));
    }

    AccountPin withAnyKey() {
        return new AccountPin(name, provider, credential, null, model);
    }
}
