package dev.coppice.worker.spec;

import java.net.URI;
import java.util.Map;

/**
 * Where the model gateway forwards to.
 *
 * @param upstream an origin; the gateway keeps each request's path
 * @param prices by model name, for metering
 */
public record GatewaySpec(URI upstream, Map<String, Price> prices) {}
