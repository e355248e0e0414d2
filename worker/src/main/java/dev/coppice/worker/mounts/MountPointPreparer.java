package dev.coppice.worker.mounts;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Readies the mount points that lie in folders an agent can write, such as a toolchain's place in the private home.
 * An earlier phase may have left a link there, which would send the mount somewhere else. Call it only while no
 * process of the attempt runs.
 */
public final class MountPointPreparer {
    private MountPointPreparer() {}

    /** Returns the mounts that are left for bubblewrap to make. */
    public static List<Mount> prepare(List<Mount> planned) throws IOException {
        List<Mount> mounts =
                planned.stream().filter(mount -> !hasVanished(mount, planned)).toList();
        List<Mount> left = new ArrayList<>();
        for (Mount mount : mounts) {
            if (mount.kind() == Mount.Kind.WRITABLE) {
                FileTrees.unlock(Path.of(mount.source()));
            }
            Optional<Mount> holder = writableHolder(mount, mounts);
            if (holder.isPresent()) {
                Path root = Path.of(holder.get().source());
                make(mount, root, root.resolve(holder.get().target().relativize(mount.target())));
            }
            if (holder.isEmpty() || mount.kind() != Mount.Kind.LINK) {
                left.add(mount);
            }
        }
        return left;
    }

    /** The user may upgrade a toolchain or delete a cache between two phases. */
    private static boolean hasVanished(Mount mount, List<Mount> all) {
        return (mount.kind() != Mount.Kind.WRITABLE
                        || writableHolder(mount, all).isEmpty())
                && all.stream()
                        .filter(other -> other.kind() == Mount.Kind.OVERLAY
                                || other.source().equals(other.target().toString()))
                        .anyMatch(shown -> mount.target().startsWith(shown.target()))
                && !Files.exists(mount.target());
    }

    private static Optional<Mount> writableHolder(Mount mount, List<Mount> all) {
        return all.stream()
                .filter(other ->
                        !other.target().equals(mount.target()) && mount.target().startsWith(other.target()))
                .max(Comparator.comparingInt(other -> other.target().getNameCount()))
                .filter(other -> other.kind() == Mount.Kind.WRITABLE);
    }

    private static void make(Mount mount, Path root, Path point) throws IOException {
        if (mount.kind() == Mount.Kind.LINK) {
            Files.createSymbolicLink(FileTrees.clear(root, point), Path.of(mount.source()));
        } else if (Files.isDirectory(Path.of(mount.source()))) {
            FileTrees.forceFolder(root, point);
        } else {
            Files.createFile(FileTrees.clear(root, point));
        }
    }
}
