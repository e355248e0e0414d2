package dev.coppice.orchestrator.dispatch;

import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.Problem;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether a sandbox starts on this machine, remembered briefly so that a burst of tasks asks once. */
public final class SandboxHealth {
    private static final Duration REMEMBERED = Duration.ofSeconds(5);

    private final Worker worker;
    private final Keyring keyring;
    private Optional<Problem> problem = Optional.empty();
    private @Nullable String checkedPath;
    private long checkedAt;

    public SandboxHealth(Worker worker, Keyring keyring) {
        this.worker = worker;
        this.keyring = keyring;
    }

    /** Blocks. */
    public synchronized Optional<Problem> problem() {
        String path = keyring.environment().getOrDefault("PATH", "");
        if (!path.equals(checkedPath) || System.nanoTime() - checkedAt > REMEMBERED.toNanos()) {
            problem = worker.problem();
            checkedPath = path;
            checkedAt = System.nanoTime();
        }
        return problem;
    }
}
