package dev.coppice.worker.spec;

/**
 * Which attempts may share what setup made.
 *
 * @param acrossBases whether equal lock files are enough, or the commit must be the same. Never for a commit that an
 *     agent wrote, which could have setup plant something for other tasks
 */
public record SetupSharing(String profile, boolean acrossBases) {}
