package dev.coppice.worker.attempt;

import org.jspecify.annotations.Nullable;

/**
 * The worktree as the last turn saved it, before any check ran.
 *
 * @param tree all its files, with what setup made
 * @param setupTree its files right after setup
 */
public record LastSavedWorktree(
        String commit, String tree, @Nullable String setupTree) {}
