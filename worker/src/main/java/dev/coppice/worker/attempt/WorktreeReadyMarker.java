package dev.coppice.worker.attempt;

import org.jspecify.annotations.Nullable;

/**
 * Records that a turn's worktree is ready. Until this is written, a turn that is picked up again starts from scratch.
 *
 * @param created false if the worktree is an earlier turn's
 * @param checkoutTree the files as they were checked out, if attributes could make them differ from the commit's
 */
public record WorktreeReadyMarker(boolean created, @Nullable String checkoutTree) {}
