package dev.coppice.worker.egress;

import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Verdict;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a model call failed, by what would cure it.
 *
 * @param since when the call began to fail, which for a silent provider was a while ago
 * @param resetAt when a limit lifts, if the provider said
 */
public record ModelFault(
        Kind kind, String message, Instant since, @Nullable Instant resetAt) {
    /** The first three pass with time. */
    public enum Kind {
        OUTAGE,
        RATE_LIMIT,
        USAGE_LIMIT,
        KEY,
        ACCOUNT,
        MODEL,
        REQUEST,
        /** This machine's settings keep the call from being sent. */
        CONNECTION
    }

    static ModelFault of(Kind kind, String message) {
        return new ModelFault(kind, message, Instant.now(), null);
    }

    Verdict verdict(String agent, String model) {
        String said = " (" + message + "); ";
        return switch (kind) {
            case OUTAGE -> Verdict.of(Ending.OUTAGE, "outage: " + message);
            case RATE_LIMIT -> new Verdict(Ending.LIMITED, "rate limit: " + message, resetAt);
            case USAGE_LIMIT -> new Verdict(Ending.LIMITED, "usage limit: " + message, resetAt);
            case KEY ->
                Verdict.of(
                        Ending.KEY_REFUSED,
                        "the provider refused the key of " + agent + said
                                + "give it a valid key or log in again, then retry");
            case ACCOUNT ->
                Verdict.of(
                        Ending.KEY_REFUSED,
                        "the provider does not serve the account of " + agent + said
                                + "check its plan, credit and permissions, or use another, then retry");
            case CONNECTION ->
                Verdict.of(
                        Ending.KEY_REFUSED, "no call of " + agent + " can be sent" + said + "correct that, then retry");
            case MODEL ->
                Verdict.of(
                        Ending.MODEL_REFUSED,
                        "the provider does not serve " + (model.isEmpty() ? "the model" : model) + " to this account"
                                + said + "name another model for the agent (--agent " + agent + ":MODEL)");
            case REQUEST ->
                Verdict.of(
                        Ending.FAILED,
                        "a request is larger than the account's rate limit allows" + said
                                + "use a model or a plan with a higher limit, or a smaller task");
        };
    }
}
