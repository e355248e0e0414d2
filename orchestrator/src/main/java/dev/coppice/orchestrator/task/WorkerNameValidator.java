package dev.coppice.orchestrator.task;

import dev.coppice.worker.output.TerminalText;

/** Checks a worker's name or label. */
public final class WorkerNameValidator {
    private WorkerNameValidator() {}

    /** Throws IllegalArgumentException with the fix. */
    public static String check(String name, String what) {
        if (!name.matches("[A-Za-z0-9][\\w.-]{0,39}")) {
            throw new IllegalArgumentException("'" + TerminalText.line(name, 40) + "' is not " + what
                    + "; use up to 40 letters, digits, dots and dashes");
        }
        return name;
    }
}
