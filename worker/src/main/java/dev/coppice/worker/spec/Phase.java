package dev.coppice.worker.spec;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The parts of a turn, in order. */
public enum Phase {
    PREPARE,
    SETUP,
    AGENT,
    SNAPSHOT,
    CHECK;

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
