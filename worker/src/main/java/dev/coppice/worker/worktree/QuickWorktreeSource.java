package dev.coppice.worker.worktree;

import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.step.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks a small commit out in a sandbox with no supervisor, which would cost as much as the checkout. One that fails or is
 * slow is left to the next source, which can be stopped and can tell why.
 */
public record QuickWorktreeSource(SandboxLaunchFactory sandboxes, Path scratch) implements WorktreeSource {
    private static final Logger LOG = LoggerFactory.getLogger(QuickWorktreeSource.class);
    private static final Duration LIMIT = Duration.ofSeconds(2);

    @Override
    public Result fill(Step.Stopper stop) throws IOException {
        if (stop.check().isPresent()) {
            return new Result.Unavailable();
        }
        try {
            sandboxes.runGitUnsupervised("create", scratch, LIMIT);
        } catch (IOException e) {
            LOG.debug("no quick checkout", e);
            return new Result.Unavailable();
        }
        return Result.Filled.from(scratch.resolve("out"));
    }
}
