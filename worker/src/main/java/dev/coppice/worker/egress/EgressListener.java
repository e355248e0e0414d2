package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelUsage;
import io.vertx.core.Future;

/** Is told what passes through an attempt's socket. Called on the event loop, so no method may block. */
public interface EgressListener {
    /** Called for each connection or request. The port is given unless it is 80 or 443. The text is safe and short. */
    void hostReached(String host);

    void hostRefused(String host);

    /** The gateway did not forward this method and path. The text is safe, and has no query. */
    void routeRefused(String route);

    /** Bytes moved to or from the model. */
    void modelTraffic();

    /** A call that may be billed is about to be sent. It waits for this, so that a crash cannot hide it. */
    Future<Void> callOpened();

    /** {@code metered} is false if the call may have been billed for more than its answer has reported. */
    void callClosed(boolean metered);

    /** A call for generated text was answered. */
    void modelAnswered(ModelCall call);

    /** Says whether the agent should be kept from trying this call again. */
    boolean modelFailed(ModelCall call, ModelFault fault);

    /** An increment. It is below zero when a stream says only at its end that input which was already counted came from a cache. */
    void used(ModelUsage added);

    void priceUnknown(String model);
}
