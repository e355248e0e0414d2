package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.value.HostPortAddress;
import dev.coppice.orchestrator.config.value.InvalidValue;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code fleet} of config.yaml. */
public record FleetSettings(
        @JsonPropertyDescription("The Temporal server, as HOST:PORT.") @Required @Nullable
        String temporal,

        @JsonPropertyDescription("Temporal's namespace (default: default).") @Nullable
        String namespace,

        @JsonPropertyDescription("The authority of Temporal's certificate.") @Nullable
        String temporalCa,

        @JsonPropertyDescription("A client certificate for Temporal.") @Nullable
        String temporalCert,

        @JsonPropertyDescription("Its key, in PKCS #8.") @Nullable
        String temporalKey,

        @JsonPropertyDescription("The address for workers, as HOST:PORT (default: 127.0.0.1:7421).") @Nullable
        String listen,

        @JsonPropertyDescription("That address's certificate.") @Nullable
        String cert,

        @JsonPropertyDescription("Its key.") @Nullable String key,

        @JsonPropertyDescription("Allows plain text off loopback.") @Nullable
        Boolean plaintext,

        @JsonPropertyDescription("How long a worker may be silent (default: 5m; at least 10s).") @Nullable
        Duration lostAfter) {
    private static final Duration SHORTEST_SILENCE_LIMIT = Duration.ofSeconds(10);

    public FleetSettings {
        if (temporal == null) {
            throw new IllegalArgumentException("the fleet names no Temporal server; add `temporal: HOST:PORT`");
        }
        HostPortAddress.parse(temporal);
        if ((cert == null) != (key == null) || (temporalCert == null) != (temporalKey == null)) {
            throw new IllegalArgumentException("a certificate goes with its key; give both or neither");
        }
        if (listen != null
                && !HostPortAddress.parse(listen).isLoopback()
                && cert == null
                && !Boolean.TRUE.equals(plaintext)) {
            throw new IllegalArgumentException("workers would reach " + listen
                    + " in plain text; give `cert` and `key`, or set `plaintext: true`");
        }
        if (lostAfter != null && lostAfter.compareTo(SHORTEST_SILENCE_LIMIT) < 0) {
            throw new InvalidValue("lostAfter", " is too short for a worker to send a heartbeat; give 10s or more");
        }
    }

    public HostPortAddress listenAddress() {
        return HostPortAddress.parse(requireNonNullElse(listen, "127.0.0.1:7421"));
    }

    public Duration silenceLimit() {
        return requireNonNullElse(lostAfter, Duration.ofMinutes(5));
    }

    public TemporalConnectionSettings temporalAddress(Path home) {
        return new TemporalConnectionSettings(
                HostPortAddress.parse(requireNonNull(temporal)),
                requireNonNullElse(namespace, "default"),
                file(home, temporalCa),
                file(home, temporalCert),
                file(home, temporalKey),
                Boolean.TRUE.equals(plaintext));
    }

    public static @Nullable Path file(Path home, @Nullable String path) {
        return path == null ? null : HomeSettings.resolve(home, path);
    }
}
