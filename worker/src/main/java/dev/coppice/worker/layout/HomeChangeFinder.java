package dev.coppice.worker.layout;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.home.HomeListing;
import dev.coppice.worker.mounts.KnownToolFolders;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds what an attempt wrote outside its worktree: in its home, and beside the worktree. */
public final class HomeChangeFinder {
    private HomeChangeFinder() {}

    /** What was written in the worktree's parent folder, by its path from the worktree. {@code changes} are those of the home. */
    public static List<String> besideWorktree(AttemptFolder folder, SandboxLayout layout, List<String> changes)
            throws IOException {
        Path parent = layout.worktree().resolveSibling("");
        String inHome = layout.home().relativize(parent) + "/";
        List<String> written = Files.isDirectory(folder.beside())
                ? HomeListing.of(folder.beside(), SandboxLayout.mountPointsIn(parent, layout.userMounts()))
                        .changesSince(new HomeListing(Map.of()), List.of())
                : changes.stream()
                        .filter(path -> !inHome.equals("/") && path.startsWith(inHome))
                        .map(path -> path.substring(inHome.length()))
                        .toList();
        return written.stream().map(path -> "../" + path).toList();
    }

    /** Leaves out what tools keep for themselves, such as logs and downloads. */
    public static List<String> changes(AttemptFolder folder, SandboxLayout layout, List<String> agentState)
            throws IOException {
        Path home = layout.home();
        List<String> records = Stream.concat(
                        KnownToolFolders.KNOWN.records().stream(),
                        KnownToolFolders.KNOWN
                                .all()
                                .map(entry -> home.relativize(entry.usual(home)).toString()))
                .toList();
        List<String> changes = new ArrayList<>(HomeListing.of(
                        folder.home(), SandboxLayout.mountPointsIn(home, layout.userMounts()))
                .changesSince(
                        layout.homeBefore(),
                        Stream.concat(agentState.stream(), records.stream()).toList()));
        for (Mount mount : layout.userMounts()) {
            Path name = mount.target().startsWith(home) ? home.relativize(mount.target()) : mount.target();
            if (mount.kind() == Mount.Kind.OVERLAY
                    && !records.contains(name.toString())
                    && !FileTrees.children(Path.of(mount.source(), "upper")).isEmpty()) {
                changes.add(name + "/");
            }
        }
        return changes;
    }
}
