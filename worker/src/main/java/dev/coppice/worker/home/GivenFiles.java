package dev.coppice.worker.home;

import dev.coppice.worker.files.HostFiles;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.mounts.Exposure;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.RepositorySpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Lists the user's own files that a sandbox gets, and that may hold credentials. */
public final class GivenFiles {
    /** More than {@link HomeCopy} copies of one entry. */
    private static final int MOST_IN_A_FOLDER = 10_000;

    private static final int DEEPEST_IN_MOUNTED = 2;
    // A mounted folder may be a whole SDK or data set, so only these are read there.
    private static final Pattern TOOL_SETTINGS = Pattern.compile(
            "(?i).*(config|settings|hosts|credential|secret|token|auth|rc\\b).*|.*\\.(conf|cnf|cfg|ini|env|pem|properties)");

    private final HomeSpec home;
    private final Exposure exposure;
    private final List<Given> found = new ArrayList<>();

    /**
     * One such file.
     *
     * @param name as the user would write it
     * @param listed whether the user chose it, as against a folder around it
     * @param mounted whether the sandbox sees the user's later changes to it
     * @param omitted top-level JSON keys that its copy lacks
     */
    public record Given(Path path, String name, boolean listed, boolean mounted, List<String> omitted) {}

    private GivenFiles(HomeSpec home) {
        this.home = home;
        this.exposure = new Exposure(home.path(), home.hidden());
    }

    /** Blocks. */
    public static List<Given> of(HomeSpec home, RepositorySpec repository) {
        List<Given> all = new ArrayList<>();
        repository
                .include()
                .forEach(path -> all.add(new Given(repository.root().resolve(path), path, true, false, List.of())));
        if (!home.copy().isEmpty() || !home.readOnly().isEmpty()) {
            GivenFiles files = new GivenFiles(home);
            home.copy().forEach(entry -> files.walk(entry, false, Integer.MAX_VALUE, file -> true));
            home.readOnly().forEach(files::addMounted);
            all.addAll(files.found);
        }
        return all;
    }

    private void addMounted(Path entry) {
        if (CredentialFiles.isAmongKeys(entry)) {
            walk(entry, true, Integer.MAX_VALUE, file -> true);
        } else {
            walk(
                    entry,
                    true,
                    DEEPEST_IN_MOUNTED,
                    file -> TOOL_SETTINGS
                            .matcher(String.valueOf(file.getFileName()))
                            .matches());
        }
    }

    /** Level by level, so that the limit leaves out the deepest. */
    private void walk(Path entry, boolean mounted, int deepest, Predicate<Path> wanted) {
        Set<Path> seen = new HashSet<>();
        List<Path> level = List.of(entry);
        for (int depth = 0; depth <= deepest && !level.isEmpty(); depth++) {
            List<Path> next = new ArrayList<>();
            for (Path path : level) {
                Optional<Path> real = seen.size() < MOST_IN_A_FOLDER ? shown(path, entry) : Optional.empty();
                if (real.isEmpty() || !seen.add(real.get())) {
                    continue;
                }
                if (Files.isDirectory(path)) {
                    next.addAll(depth < deepest ? partsOf(path) : List.of());
                } else if (depth == 0 || wanted.test(path)) {
                    add(path, depth == 0, mounted);
                }
            }
            level = next;
        }
    }

    /** A link from inside a folder does not bring in the user's keys. */
    private Optional<Path> shown(Path path, Path entry) {
        return HostFiles.realPath(path)
                .filter(exposure::mayShow)
                .filter(real ->
                        path.equals(entry) || !CredentialFiles.isAmongKeys(real) || CredentialFiles.isAmongKeys(path));
    }

    private static List<Path> partsOf(Path folder) {
        if (folder.endsWith(".git")) {
            // A remote's URL may hold a token.
            return List.of(folder.resolve("config"));
        }
        return folder.endsWith("node_modules") ? List.of() : Trees.children(folder);
    }

    private void add(Path path, boolean listed, boolean mounted) {
        String relative = home.path().relativize(path).toString();
        found.add(new Given(
                path,
                path.startsWith(home.path()) ? "~/" + relative : path.toString(),
                listed,
                mounted,
                home.omitKeys().getOrDefault(relative, List.of())));
    }
}
