package dev.coppice.worker.phase;

import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.machine.SandboxUnavailable;
import java.io.IOException;

/** Words an exception for the user. */
public final class ExceptionExplainer {
    private ExceptionExplainer() {}

    /** The message of a file system error may be no more than a path, so it gets its type too. */
    public static String explain(Exception e) {
        return e.getClass() == IOException.class || e instanceof HostGit.Failure || e instanceof SandboxUnavailable
                ? String.valueOf(e.getMessage())
                : e.toString();
    }
}
