package dev.coppice.worker.egress;

/** Is told what passes through an attempt's socket. Called on the event loop, so no method may block. */
public interface EgressEventListener extends UsageListener {
    /** Called for each connection or request. The port is given unless it is 80 or 443. The text is safe and short. */
    void hostReached(String host);

    void hostRefused(String host);

    /** The gateway did not forward this method and path. The text is safe, and has no query. */
    void routeRefused(String route);

    /** Bytes moved to or from the model. */
    void modelTraffic();

    /** A call for generated text was answered. */
    void modelAnswered(RequestedModelAndTools call);

    /** Says whether the agent should be kept from trying this call again. */
    boolean modelFailed(RequestedModelAndTools call, ModelFault fault);
}
