package dev.coppice.worker.git.checkout;

import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The submodules of a commit, at every depth, matched with the user's own copies. The commit may be an agent's, so no
 * name in it can lead outside the repository.
 *
 * @param found parents first
 * @param missing paths of those that the user has no copy of at the pinned commit
 */
public record Submodules(List<Copy> found, List<String> missing) {
    private static final int DEEPEST = 10;

    /** {@code path} is relative to {@code parent}, and that to the top. */
    public record Copy(String parent, String path, String name, String commit, SourceRepository source) {}

    public static Submodules of(SourceRepository source, Path root, String commit) throws IOException {
        Submodules submodules = new Submodules(new ArrayList<>(), new ArrayList<>());
        submodules.add(source, root, ".", commit, 0);
        return submodules;
    }

    private void add(SourceRepository source, Path root, String parent, String commit, int depth) throws IOException {
        Map<String, String> gitlinks =
                CommitSpecialFiles.of(source.git(), commit).gitlinks();
        if (gitlinks.isEmpty() || depth > DEEPEST) {
            return;
        }
        String declared = source.git()
                .ask("config", "-z", "--blob", commit + ":.gitmodules", "--get-regexp", "^submodule\\..*\\.path$")
                .orElse("");
        Set<String> seen = new HashSet<>();
        for (String entry : declared.split("\0", -1)) {
            String[] pair = entry.split("\n", 2);
            String pinned = pair.length == 2 && seen.add(pair[1]) ? gitlinks.get(pair[1]) : null;
            if (pinned == null) {
                continue;
            }
            String name = pair[0].substring("submodule.".length(), pair[0].lastIndexOf('.'));
            String whole = parent + "/" + pair[1];
            Optional<SourceRepository> copy =
                    isPlain(name) ? copyOf(source, root, whole, name, pinned) : Optional.empty();
            if (copy.isPresent()) {
                found.add(new Copy(parent, pair[1], name, pinned, copy.get()));
                add(copy.get(), root, whole, pinned, depth + 1);
            } else {
                missing.add(whole.substring("./".length()));
            }
        }
    }

    private static boolean isPlain(String name) {
        return !name.isEmpty() && !name.startsWith("/") && !("/" + name + "/").contains("/../");
    }

    private static Optional<SourceRepository> copyOf(
            SourceRepository parent, Path root, String path, String name, String commit) throws IOException {
        Path checkout = root.resolve(path);
        List<Path> places = new ArrayList<>();
        if (Files.exists(checkout.resolve(".git")) && checkout.toRealPath().startsWith(root.toRealPath())) {
            places.add(checkout);
        }
        Stream.of(parent.worktreeFolder(), parent.gitFolder())
                .map(folder -> folder.resolve("modules").resolve(name))
                .filter(folder -> Files.isDirectory(folder.resolve("objects")))
                .forEach(places::add);
        for (Path place : places) {
            HostGit git = parent.git().at(place).offline();
            if (git.ask("cat-file", "-e", commit + "^{commit}").isPresent()) {
                return Optional.of(SourceRepository.open(git));
            }
        }
        return Optional.empty();
    }
}
