package dev.coppice.worker.step;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.output.ErrorLinePicker;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Ending;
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
public record StepResult(
        int exitCode, @Nullable Verdict stopped, boolean overDisk, Duration used, String output, AgentReport report) {
    /** Of a step that was stopped before its command started. */
    public static StepResult stoppedEarly(Verdict stopped) {
        return new StepResult(0, stopped, false, Duration.ZERO, "", AgentReport.NONE);
    }

    public boolean succeeded() {
        return stopped == null && exitCode == 0;
    }

    /** Why a step that did not succeed ended. {@code subject} names its command, as in "the check". */
    public Verdict failure(String subject) {
        return stopped == null ? Verdict.of(Ending.FAILED, exited(subject)) : stopped;
    }

    public String exited(String subject) {
        return subject + " exited with code " + exitCode
                + (output.isEmpty() ? "" : ": " + TerminalText.line(ErrorLinePicker.of(output), 200));
    }

    /** The reason for a stop, or else the last line of output. */
    public String error() {
        return stopped == null ? lastLine() : String.valueOf(stopped.reason());
    }

    public String lastLine() {
        return output.substring(output.lastIndexOf('\n') + 1);
    }
}
