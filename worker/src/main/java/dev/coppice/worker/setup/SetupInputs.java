package dev.coppice.worker.setup;

import dev.coppice.worker.git.ChangedPathMatcher;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The tracked files that {@code setupInputs} names in one commit. The same list gives setup its files and the cache its key.
 *
 * @param entries the mode and id of each, by path
 */
public record SetupInputs(SortedMap<String, String> entries) {
    private static final Path LIST = Path.of("/run/coppice/inputs");

    /** A pattern starts at the top. It names a file, or a folder with all in it. */
    public static SetupInputs of(HostGit git, String commit, List<String> patterns) throws IOException {
        SortedMap<String, String> entries = new TreeMap<>();
        List<String> fields = ChangedPathMatcher.diff(git.offline(), "--raw", null, commit, patterns);
        for (int index = 0; index + 1 < fields.size(); index += 2) {
            entries.put(fields.get(index + 1), fields.get(index));
        }
        return new SetupInputs(entries);
    }

    boolean hasSubmodule() {
        return entries.values().stream().anyMatch(entry -> entry.contains(" 160000 "));
    }

    /** Writes the paths into {@code file}, and returns its mount for {@code setup.sh}. */
    Mount mount(Path file) throws IOException {
        return Mount.readOnly(
                Files.writeString(
                        file, entries.keySet().stream().map(path -> path + "\0").collect(Collectors.joining())),
                LIST);
    }
}
