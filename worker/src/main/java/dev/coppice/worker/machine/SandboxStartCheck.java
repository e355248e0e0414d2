package dev.coppice.worker.machine;

import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Finds out whether this machine can run attempts, by starting a real sandbox. Blocks. */
public final class SandboxStartCheck {
    private SandboxStartCheck() {}

    /** Empty if it can. Bubblewrap and git are looked up on the PATH of {@code environment}. */
    public static Optional<SandboxProblem> problem(Map<String, String> environment) {
        try {
            new SandboxProbe(SandboxHostPrograms.find(environment)).verify();
            return MinimumVersions.gitProblem(environment);
        } catch (SandboxUnavailable e) {
            return Optional.of(e.problem());
        } catch (IOException e) {
            return Optional.of(
                    new SandboxProblem("the sandbox cannot start: " + e.getMessage(), "run `coppice doctor`"));
        }
    }
}
