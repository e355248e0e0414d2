package dev.coppice.worker.mounts;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Gathers the host paths that a sandbox may read. A path appears at its real place, with each link on the way to it,
 * so that shims and shebangs work and nothing else around it shows.
 */
public final class ReadableHostPaths {
    private static final int MOST_LINKS = 40;
    private static final List<Path> NEVER_INSIDE = Stream.of("/proc", "/dev", "/run/coppice", "/workspace", "/git")
            .map(Path::of)
            .toList();
    private static final List<Path> NEVER_WHOLE = Stream.of(
                    "/tmp", "/etc", "/run", "/run/user", "/var", "/var/tmp", "/home")
            .map(Path::of)
            .toList();

    private final Path home;
    private final Set<Path> hidden = new TreeSet<>();
    private final List<Path> secretFiles;
    private final Set<Path> paths = new TreeSet<>();
    private final Map<Path, Path> links = new TreeMap<>();
    private final Set<Path> besideCode = new TreeSet<>();
    private Path worktree = SandboxPaths.WORKSPACE;

    public ReadableHostPaths(Path home, List<Path> hidden) {
        this.home = linksTo(home).orElse(home);
        hidden.forEach(this::hide);
        secretFiles = this.hidden.stream()
                .filter(path -> path.startsWith(this.home) && Files.isRegularFile(path))
                .toList();
    }

    /** The home's real path, where the private home is mounted. */
    public Path home() {
        return home;
    }

    /** Returns the real path, unless it is missing, hidden, or would show a whole home or the like. */
    public Optional<Path> add(Path path) {
        Optional<Path> real = OptionalHostFiles.realPath(path).filter(this::mayShow);
        if (real.isPresent()) {
            paths.add(linksTo(path).orElse(real.get()));
        }
        return real;
    }

    public boolean mayShow(Path real) {
        return mayCover(real) && !isHidden(real) && !isUsersCode(real);
    }

    /** Whether a mount there would leave the home and the sandbox's own folders as they are. */
    public boolean mayCover(Path real) {
        return !home.startsWith(real)
                && !NEVER_WHOLE.contains(real)
                && NEVER_INSIDE.stream().noneMatch(real::startsWith);
    }

    /** From now on, nothing of the host's is shown at or below this path, but for the {@code untracked} folders. */
    public void reserveForWorktree(Path path, Collection<Path> untracked) {
        worktree = path;
        besideCode.addAll(untracked);
    }

    private boolean isUsersCode(Path real) {
        return real.startsWith(worktree) && besideCode.stream().noneMatch(real::startsWith);
    }

    public void hide(Path path) {
        OptionalHostFiles.realPath(path).ifPresent(hidden::add);
    }

    public boolean isHidden(Path real) {
        return hidden.stream().anyMatch(real::startsWith);
    }

    public boolean shows(Path real) {
        return paths.stream().anyMatch(real::startsWith);
    }

    /** Whether this folder is, or holds, anything that is shown, linked or hidden. */
    public boolean holdsMountPoint(Path real) {
        return Stream.of(paths, links.keySet(), hidden, Set.of(worktree))
                .flatMap(Set::stream)
                .anyMatch(path -> path.startsWith(real));
    }

    /** Whatever is hidden below something shown is covered by {@code emptyFile} or {@code emptyFolder}. */
    public List<Mount> mounts(Path emptyFile, Path emptyFolder) {
        List<Mount> mounts = new ArrayList<>();
        outermost(paths).forEach(path -> mount(path, mounts));
        // The worktree covers these, even where a folder around it is shown.
        paths.stream()
                .filter(path -> path.startsWith(worktree))
                .map(path -> Mount.readOnly(path, path))
                .filter(mount -> !mounts.contains(mount))
                .forEach(mounts::add);
        links.forEach((link, text) -> {
            if (!shows(link)) {
                mounts.add(Mount.link(text, link));
            }
        });
        outermost(hidden)
                .filter(this::shows)
                .forEach(path -> mounts.add(Mount.readOnly(Files.isDirectory(path) ? emptyFolder : emptyFile, path)));
        mounts.removeIf(mount -> isUsersCode(mount.target()));
        return mounts;
    }

    /**
     * A folder that holds a login or key is shown entry by entry. A cover would not do: the kernel drops it when the
     * file is replaced, as a refresh does.
     */
    private void mount(Path path, List<Mount> mounts) {
        if (secretFiles.stream().noneMatch(file -> file.startsWith(path))) {
            mounts.add(Mount.readOnly(path, path));
            return;
        }
        for (Path entry : FileTrees.children(path)) {
            if (Files.isSymbolicLink(entry)) {
                linkText(entry).ifPresent(text -> mounts.add(Mount.link(text, entry)));
            } else if (!isHidden(entry)) {
                mount(entry, mounts);
            }
        }
    }

    private static Optional<Path> linkText(Path link) {
        try {
            return Optional.of(Files.readSymbolicLink(link));
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    private static Stream<Path> outermost(Set<Path> all) {
        return all.stream()
                .filter(path -> Stream.iterate(path.getParent(), Objects::nonNull, Path::getParent)
                        .noneMatch(all::contains));
    }

    /** Records each link on the way to {@code path} without showing what it leads to, and returns the real path. */
    public Optional<Path> linksTo(Path path) {
        Deque<Path> rest = new ArrayDeque<>();
        path.forEach(rest::add);
        Path at = Path.of("/");
        for (int followed = 0; !rest.isEmpty(); ) {
            Path next = at.resolve(rest.pop()).normalize();
            if (!Files.isSymbolicLink(next)) {
                at = next;
                continue;
            }
            try {
                Path text = Files.readSymbolicLink(next);
                if (++followed > MOST_LINKS) {
                    return Optional.empty();
                }
                links.put(next, text);
                for (int i = text.getNameCount() - 1; i >= 0; i--) {
                    rest.push(text.getName(i));
                }
                at = text.isAbsolute() ? Path.of("/") : at;
            } catch (IOException e) {
                return Optional.empty();
            }
        }
        return Optional.of(at);
    }
}
