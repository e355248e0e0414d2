package dev.coppice.orchestrator.outbound;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Words a failed request without its address, which may be secret and which libraries put in their messages. */
public final class ConnectionFailureExplainer {
    private ConnectionFailureExplainer() {}

    public static String explain(Throwable failure, String peer, Duration limit) {
        Throwable last = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException) {
                return "the host name does not resolve; check its spelling and the network";
            } else if (cause instanceof SSLException) {
                return "the TLS handshake failed; check the port, and that Java trusts the certificate";
            } else if (cause instanceof TimeoutException) {
                return "no answer within " + limit.toSeconds() + " s; check that " + peer + " is up";
            } else if (cause instanceof ConnectException) {
                return "cannot connect; check the address, any proxy, and that " + peer + " is up";
            }
            last = cause;
        }
        return "the connection failed (" + last.getClass().getSimpleName() + "); check the address and " + peer;
    }
}
