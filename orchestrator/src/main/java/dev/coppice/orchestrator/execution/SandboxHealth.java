package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.worker.machine.SandboxStartCheck;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.SandboxProblem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Whether a sandbox starts on this machine, remembered so that few tasks wait for the answer. */
public final class SandboxHealth {
    private static final Duration BRIEFLY = Duration.ofSeconds(5);
    /** For the system's own bubblewrap, once it has worked. Any attempt that fails has it asked again. */
    private static final Duration LONG = Duration.ofHours(1);

    private final UserEnvironment user;
    private Optional<SandboxProblem> problem = Optional.empty();
    private String checked = "";
    private long checkedAt;

    public SandboxHealth(UserEnvironment user) {
        this.user = user;
    }

    /** Blocks. */
    public synchronized Optional<SandboxProblem> problem() {
        String path = ProgramFinder.searchPath(user.variables());
        Optional<Path> program = ProgramFinder.find("bwrap", path);
        String subject = path + program + program.map(file -> file.toFile().lastModified());
        boolean settled = problem.isEmpty()
                && program.filter(file -> file.startsWith("/usr/bin")).isPresent();
        if (!subject.equals(checked) || System.nanoTime() - checkedAt > (settled ? LONG : BRIEFLY).toNanos()) {
            problem = SandboxStartCheck.problem(user.variables());
            checked = subject;
            checkedAt = System.nanoTime();
        }
        return problem;
    }

    synchronized void recheck() {
        checked = "";
    }
}
