package dev.coppice.worker.spec;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a sandbox may reach besides the model gateway. */
public enum NetworkMode {
    NONE,
    ALLOWLIST,
    PUBLIC,
    HOST;

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
