package dev.coppice.orchestrator.api;

import org.jspecify.annotations.Nullable;

/**
 * The queue as a whole.
 *
 * @param paused by the user
 * @param reason why nothing new starts, if so
 * @param spentTodayUsd of the costs that are known
 * @param diskBytes of ended attempts' worktrees, homes and logs, ready worktrees and the setup cache
 * @param warmTrees worktrees that are ready for an attempt
 */
public record QueueJson(
        boolean paused,
        @Nullable String reason,
        int running,
        int queued,
        int waiting,
        double spentTodayUsd,
        long diskBytes,
        long freeBytes,
        int warmTrees) {}
