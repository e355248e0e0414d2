package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** How a command ended. */
public record Result(List<String> command, int exitCode, String out, String err) {

    public Result exits(int expected) {
        assertThat(exitCode)
                .as("exit code of %s%nstdout: %s%nstderr: %s", command, out, err)
                .isEqualTo(expected);
        return this;
    }

    public Result ok() {
        return exits(0);
    }

    /** Asserts one line on stderr and nothing on stdout, and returns the line. */
    public String refusal(int expectedExitCode) {
        exits(expectedExitCode);
        assertThat(out).isEmpty();
        assertThat(err).hasLineCount(1).startsWith("coppice: ").doesNotContain("Exception");
        return err.strip();
    }

    public JsonNode json() {
        assertThat(out).as("stdout of %s%nstderr: %s", command, err).isNotBlank();
        return Json.parse(out);
    }
}
