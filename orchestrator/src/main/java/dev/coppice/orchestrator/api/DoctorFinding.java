package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonTypeName;
import org.jspecify.annotations.Nullable;

/** One line of {@code coppice doctor}. */
@JsonTypeName("Finding")
public record DoctorFinding(
        String name, Status status, String detail, @Nullable String fix) {

    public static DoctorFinding ok(String name, String detail) {
        return new DoctorFinding(name, Status.OK, detail, null);
    }

    public static DoctorFinding warning(String name, String detail, @Nullable String fix) {
        return new DoctorFinding(name, Status.WARNING, detail, fix);
    }

    /** Only a failure keeps every task from running. */
    public enum Status implements LowerCaseEnum {
        OK,
        WARNING,
        FAILURE
    }
}
