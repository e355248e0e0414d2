package dev.coppice.worker.spec;

/**
 * Which attempts may share what setup made.
 *
 * @param acrossBases whether another commit will do, if its lock files and all that setup read are the same. Never for
 *     a commit that an agent wrote, which could have setup plant something for other tasks
 */
public record SetupSharing(String profile, boolean acrossBases) {}
