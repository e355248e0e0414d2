package dev.coppice.worker.spec;

import java.nio.file.Path;

/**
 * How much a machine may keep ready for later attempts.
 *
 * @param trees for each repository in use, and spares for each setup in use
 * @param mostBytes for worktrees, and as much again for what setup made and for git objects
 * @param leastFreeBytes that the disk must have left
 */
public record CacheLimits(int trees, long mostBytes, long leastFreeBytes) {
    public static final CacheLimits NONE = new CacheLimits(0, Long.MAX_VALUE, 0);

    private static final long SPARE_BYTES = 2L << 30;

    /** Whether the disk that holds {@code folder} has ample room left for attempts after these {@code bytes} more. */
    public boolean leavesDiskFree(Path folder, long bytes) {
        return folder.toFile().getUsableSpace() - bytes > leastFreeBytes + Math.max(bytes, SPARE_BYTES);
    }
}
