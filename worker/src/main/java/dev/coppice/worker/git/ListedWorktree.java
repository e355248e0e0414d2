package dev.coppice.worker.git;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of a repository's checkouts, as {@code git worktree list} has it. {@code ref} is null if it is bare or detached. */
public record ListedWorktree(Path folder, @Nullable String ref, boolean detached) {
    /** Blocks. */
    public static List<ListedWorktree> all(HostGit git) throws IOException {
        List<ListedWorktree> found = new ArrayList<>();
        for (String entry :
                List.of(git.run("worktree", "list", "--porcelain", "-z").split("\0\0"))) {
            List<String> fields = List.of(entry.split("\0"));
            found.add(new ListedWorktree(
                    Path.of(fields.get(0).substring("worktree ".length())),
                    fields.stream()
                            .filter(field -> field.startsWith("branch "))
                            .map(field -> field.substring("branch ".length()))
                            .findFirst()
                            .orElse(null),
                    fields.contains("detached")));
        }
        return found;
    }
}
