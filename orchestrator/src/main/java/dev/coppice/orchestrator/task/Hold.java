package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.WaitKind;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt has learnt of a provider, which keeps others like it from starting.
 *
 * @param until when the provider is tried again. The hold stays after that, until it is seen to serve
 * @param hits how many tries in a row have failed
 * @param announced whether the user has been told
 */
public record Hold(
        WaitKind kind, Scope scope, Instant since, Instant until, int hits, String reason, boolean announced) {
    /** Whose attempts are held. A null matches any. */
    public record Scope(
            @Nullable String agent,
            @Nullable String provider,
            @Nullable String credential,
            @Nullable String fingerprint,
            @Nullable String model) {
        public static Scope ofAgent(ChosenAgentAndModel choice) {
            return new Scope(choice.agent(), null, null, null, null);
        }

        /** Only a worker knows which provider its agent uses. */
        public static Scope ofProvider(ChosenAgentAndModel choice) {
            return choice.account() == null
                    ? new Scope(choice.agent(), "", null, null, null)
                    : new Scope(null, choice.account().provider(), null, null, null);
        }

        public static Scope ofAccount(ChosenAgentAndModel choice) {
            AccountPin pin = choice.account();
            return pin == null
                    ? ofProvider(choice)
                    : new Scope(null, pin.provider(), pin.credential(), pin.fingerprint(), null);
        }

        public static Scope ofModel(ChosenAgentAndModel choice) {
            Scope account = ofAccount(choice);
            String model = Optional.ofNullable(choice.model())
                    .or(() -> Optional.ofNullable(choice.account()).map(AccountPin::model))
                    .orElse("");
            return new Scope(choice.agent(), account.provider, account.credential, account.fingerprint, model);
        }

        public boolean covers(ChosenAgentAndModel choice) {
            Scope other = ofModel(choice);
            // An attempt that takes any key may take the refused one.
            return matches(agent, other.agent)
                    && matches(provider, other.provider)
                    && matches(credential, other.credential)
                    && (other.fingerprint == null || matches(fingerprint, other.fingerprint))
                    && matches(model, other.model);
        }

        private static boolean matches(@Nullable String wanted, @Nullable String value) {
            return wanted == null || wanted.equals(value);
        }
    }

    public boolean isDue(Instant now) {
        return !until.isAfter(now);
    }

    public Hold dueAt(Instant time) {
        return new Hold(kind, scope, since, time, hits, reason, announced);
    }

    public Hold asAnnounced() {
        return new Hold(kind, scope, since, until, hits, reason, true);
    }

    /** Why its attempts wait. All but a usage limit's are woken by the hold, one at a time. */
    public WaitCause cause() {
        return switch (kind) {
            case OUTAGE -> new WaitCause.Outage(reason, null);
            case REFUSAL -> new WaitCause.Refused(reason);
            default -> new WaitCause.UsageLimit(reason, until);
        };
    }
}
