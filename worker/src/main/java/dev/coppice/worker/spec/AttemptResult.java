package dev.coppice.worker.spec;

import java.time.Duration;

/**
 * What a turn came to.
 *
 * @param phase the last phase that ran a command of the user's or the agent's, or the one that failed
 * @param agentTime how much of the agent's budget this turn used
 */
public record AttemptResult(Verdict verdict, Phase phase, Duration agentTime, Findings findings) {}
