package dev.coppice.orchestrator.config.settings;

import dev.coppice.orchestrator.config.value.HostPortAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How to reach Temporal. {@code ca} replaces the system's authorities; {@code cert} and {@code key} identify the client. */
public record TemporalConnectionSettings(
        HostPortAddress endpoint,
        String namespace,
        @Nullable Path ca,
        @Nullable Path cert,
        @Nullable Path key,
        boolean plaintext) {
    public boolean usesTls() {
        return ca != null || cert != null || !(plaintext || endpoint.isLoopback());
    }
}
