package dev.coppice.worker.run;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a step ended.
 *
 * @param stopped why, unless its command ended by itself
 * @param overDisk whether that was the disk limit
 * @param output its last lines
 */
record StepResult(
        int exitCode, @Nullable Verdict stopped, boolean overDisk, Duration used, String output, AgentReport report) {
    /** Of a step that needed no command, or was stopped before it had one. */
    static StepResult instant(@Nullable Verdict stopped) {
        return new StepResult(0, stopped, false, Duration.ZERO, "", AgentReport.NONE);
    }

    boolean succeeded() {
        return stopped == null && exitCode == 0;
    }

    String lastLine() {
        return output.substring(output.lastIndexOf('\n') + 1);
    }
}
