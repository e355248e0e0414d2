package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** An enum whose constants are written in lower case, in JSON and for people. */
public interface LowerCaseEnum {
    String name();

    @JsonValue
    default String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
