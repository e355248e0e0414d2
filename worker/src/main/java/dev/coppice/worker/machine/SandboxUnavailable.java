package dev.coppice.worker.machine;

import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;

/** The machine cannot run a sandbox. */
public final class SandboxUnavailable extends IOException {
    private final transient SandboxProblem problem;

    SandboxUnavailable(SandboxProblem problem) {
        super(problem.line());
        this.problem = problem;
    }

    public SandboxProblem problem() {
        return problem;
    }
}
