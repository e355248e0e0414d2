package dev.coppice.e2e.harness;

import java.util.List;

/** A point in a script where it stays until the test lets it go on, with or without a server. */
public record ScriptPause(Installation installation) {
    private static final String SLEEP = "sleep 86400";

    /** The line to put in the script. */
    public static final String HOLD = SLEEP + " || true";

    public List<ProcessHandle> held() {
        return installation.attemptProcesses().stream()
                .filter(process -> Processes.commandLine(process).equals(SLEEP))
                .toList();
    }

    /** Returns once exactly {@code count} scripts are paused. */
    public List<ProcessHandle> await(int count) {
        return Waiting.eventually().until(this::held, held -> held.size() == count);
    }

    /** Waits for {@code count} scripts, and lets them go on. */
    public void release(int count) {
        List<ProcessHandle> held = await(count);
        held.forEach(ProcessHandle::destroy);
        Waiting.eventually().until(() -> held.stream().noneMatch(process -> Processes.runs(process.pid())));
    }
}
