package dev.coppice.worker.workspace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where the user's repository keeps what a private one borrows.
 *
 * @param gitFolder what all its worktrees share
 * @param worktreeFolder what git keeps for this worktree alone
 * @param objectFolders its own first, then those that it borrows from in turn
 */
public record SourceRepository(
        HostGit git, Path gitFolder, Path worktreeFolder, String objectFormat, List<Path> objectFolders) {

    public static SourceRepository open(Path root, Map<String, String> userEnvironment) throws IOException {
        if (!Files.isDirectory(root)) {
            throw new IOException("the repository " + root + " is gone; put it back first");
        }
        return open(HostGit.in(root, userEnvironment));
    }

    static SourceRepository open(HostGit git) throws IOException {
        String[] facts = git.run(
                        "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir", "--git-dir")
                .split("\n", 3);
        Path gitFolder = Path.of(facts[1]);
        Set<Path> objectFolders = new LinkedHashSet<>();
        addWithAlternates(gitFolder.resolve("objects"), objectFolders);
        return new SourceRepository(git, gitFolder, Path.of(facts[2]), facts[0], List.copyOf(objectFolders));
    }

    private static void addWithAlternates(Path objects, Set<Path> found) throws IOException {
        if (Files.isDirectory(objects) && found.add(objects.toRealPath()) && Files.exists(alternatesOf(objects))) {
            for (String line : Files.readAllLines(alternatesOf(objects))) {
                if (!line.isBlank() && !line.startsWith("#")) {
                    addWithAlternates(objects.resolve(line), found);
                }
            }
        }
    }

    static Path alternatesOf(Path objects) {
        return objects.resolve("info/alternates");
    }
}
