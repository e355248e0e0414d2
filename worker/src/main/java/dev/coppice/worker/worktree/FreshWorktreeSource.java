package dev.coppice.worker.worktree;

import dev.coppice.worker.cache.CheckoutLimiter;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepResult;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks the commit out. It is always available, so it is the last source. */
public record FreshWorktreeSource(GitStepRunner git, CheckoutLimiter limiter) implements WorktreeSource {
    private static final String STEP = "create";

    @Override
    public Result fill(Step.Stopper stop) throws IOException, InterruptedException {
        try (CheckoutLimiter.Ticket ticket = limiter.newTicket()) {
            Optional<Verdict> stopped = stop.check();
            while (stopped.isEmpty() && !ticket.await()) {
                stopped = stop.check();
            }
            if (stopped.isPresent()) {
                return new Result.Failed(StepResult.stoppedEarly(stopped.get()));
            }
            StepResult result = git.run(
                    STEP, Phase.PREPARE, Map.of("PROCESSES", Integer.toString(ticket.processes())), List.of(), stop);
            return result.succeeded() ? Result.Filled.from(git.out(STEP)) : new Result.Failed(result);
        }
    }
}
