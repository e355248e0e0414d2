package dev.coppice.worker.spec;

import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the model gateway forwards to.
 *
 * @param upstream an origin, and perhaps a path; the gateway appends each request's own
 * @param prices by model name, for metering
 * @param account names the credential that belongs to this upstream
 */
public record GatewaySpec(
        URI upstream, Map<String, Price> prices, @Nullable String account) {
    public GatewaySpec(URI upstream, Map<String, Price> prices) {
        this(upstream, prices, null);
    }
}
