package dev.coppice.orchestrator.dispatch;

import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.worker.files.Programs;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Whether a sandbox starts on this machine, remembered so that few tasks wait for the answer. */
public final class SandboxHealth {
    private static final Duration BRIEFLY = Duration.ofSeconds(5);
    /** For the system's own bubblewrap, once it has worked. Any attempt that fails has it asked again. */
    private static final Duration LONG = Duration.ofHours(1);

    private final Worker worker;
    private final Keyring keyring;
    private Optional<Problem> problem = Optional.empty();
    private String checked = "";
    private long checkedAt;

    public SandboxHealth(Worker worker, Keyring keyring) {
        this.worker = worker;
        this.keyring = keyring;
    }

    /** Blocks. */
    public synchronized Optional<Problem> problem() {
        String path = Programs.searchPath(keyring.environment());
        Optional<Path> program = Programs.find("bwrap", path);
        String subject = path + program + program.map(file -> file.toFile().lastModified());
        boolean settled = problem.isEmpty()
                && program.filter(file -> file.startsWith("/usr/bin")).isPresent();
        if (!subject.equals(checked) || System.nanoTime() - checkedAt > (settled ? LONG : BRIEFLY).toNanos()) {
            problem = worker.problem();
            checked = subject;
            checkedAt = System.nanoTime();
        }
        return problem;
    }

    synchronized void doubt() {
        checked = "";
    }
}
