package dev.coppice.worker.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.workspace.HostGit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells whether a copy of what setup made at one commit holds for another. */
final class SetupInputs {
    private static final String FOLDER_MODE = ":040000";

    private SetupInputs() {}

    /** How {@code commit} differs in the files that setup read, and in the entries of the folders that it listed. */
    static List<String> changed(Path copy, HostGit git, String commit) {
        try {
            String base = Files.readString(copy.resolve("base")).strip();
            if (base.equals(commit)) {
                return List.of();
            }
            Set<String> read =
                    new HashSet<>(List.of(new String(Files.readAllBytes(copy.resolve("read")), UTF_8).split("\0", -1)));
            List<String> fields = git.offline().entries("diff-tree", "-r", "-t", "-z", "--no-renames", base, commit);
            List<String> changes = new ArrayList<>();
            for (int index = 0; index + 1 < fields.size(); index += 2) {
                String change = fields.get(index);
                String path = fields.get(index + 1);
                String parent = path.contains("/") ? path.substring(0, path.lastIndexOf('/')) : ".";
                if ((change.endsWith("A") || change.endsWith("D")) && read.contains(parent)) {
                    changes.add(change.substring(change.length() - 1) + path);
                } else if (read.contains(path) && !change.startsWith(FOLDER_MODE)) {
                    changes.add(change + path);
                }
            }
            return changes;
        } catch (IOException e) {
            // As when the copy's commit is gone.
            return List.of("unknown");
        }
    }
}
