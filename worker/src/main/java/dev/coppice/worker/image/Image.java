package dev.coppice.worker.image;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An unpacked root file system. Its links mean something only inside a sandbox, and are never followed here. */
public record Image(Path root) {
    private static final List<Path> NOT_FROM_IMAGE =
            Stream.of("/proc", "/dev", "/sys", "/run").map(Path::of).toList();
    private static final Path TOP = Path.of("/");

    /**
     * Mounts of the image that fill all the room that {@code others} leave. A folder with another mount below it is
     * taken entry by entry, so that no mount point lies in the image or behind one of its links.
     */
    public List<Mount> around(List<Mount> others) throws IOException {
        List<Mount> mounts = new ArrayList<>();
        fill(root, others.stream().map(Mount::target).toList(), mounts);
        return mounts;
    }

    private void fill(Path folder, List<Path> taken, List<Mount> mounts) throws IOException {
        for (Path entry : FileTrees.children(folder)) {
            Path target = TOP.resolve(root.relativize(entry));
            if (taken.contains(target) || NOT_FROM_IMAGE.contains(target)) {
                continue;
            }
            boolean isFolder = Files.isDirectory(entry, NOFOLLOW_LINKS);
            if (taken.stream().anyMatch(other -> other.startsWith(target))) {
                if (isFolder) {
                    fill(entry, taken, mounts);
                }
            } else if (Files.isSymbolicLink(entry)) {
                mounts.add(Mount.link(Files.readSymbolicLink(entry), target));
            } else if (isFolder || Files.isRegularFile(entry, NOFOLLOW_LINKS)) {
                mounts.add(Mount.readOnly(entry, target));
            }
        }
    }

    /** Where the image has a program of this name, as a path inside. */
    public Optional<Path> program(String name) {
        return ProgramFinder.folders(ProgramFinder.SYSTEM_PATH).stream()
                .map(folder -> folder.resolve(name))
                .filter(this::holds)
                .findFirst();
    }

    private boolean holds(Path inside) {
        Path at = root;
        for (Path name : inside) {
            if (!Files.isDirectory(at, NOFOLLOW_LINKS)) {
                return false;
            }
            at = at.resolve(name);
        }
        return Files.exists(at, NOFOLLOW_LINKS);
    }
}
