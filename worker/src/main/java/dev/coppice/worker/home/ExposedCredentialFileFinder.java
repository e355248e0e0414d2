package dev.coppice.worker.home;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.mounts.KnownToolFolders;
import dev.coppice.worker.mounts.ReadableHostPaths;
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
public final class ExposedCredentialFileFinder {
    /** More than {@link HomeSettingsCopier} copies of one entry. */
    private static final int MOST_IN_A_FOLDER = 10_000;

    private static final int DEEPEST_IN_MOUNTED = 2;
    // A mounted folder may be a whole SDK or data set, so only these are read there.
    private static final Pattern TOOL_SETTINGS = Pattern.compile(
            "(?i).*(config|settings|hosts|credential|secret|token|auth|rc\\b).*|.*\\.(conf|cnf|cfg|ini|env|pem|properties)");

    private static final int DEEPEST_IN_COPY_ON_WRITE = 3;
    private static final int SMALL_FILE = 64 << 10;

    private final HomeSpec home;
    private final ReadableHostPaths readable;
    /** These hold only downloads, by the hundred thousand. */
    private final List<Path> caches;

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

    private ExposedCredentialFileFinder(HomeSpec home) {
        this.home = home;
        this.readable = new ReadableHostPaths(home.path(), home.hidden());
        this.caches = KnownToolFolders.KNOWN
                .all()
                .map(entry -> entry.usual(home.path()))
                .toList();
    }

    /** Blocks. */
    public static List<Given> of(HomeSpec home, RepositorySpec repository) {
        List<Given> all = new ArrayList<>();
        repository
                .include()
                .forEach(path -> all.add(new Given(repository.root().resolve(path), path, true, false, List.of())));
        all.addAll(inHome(home));
        return all;
    }

    public static List<Given> inHome(HomeSpec home) {
        ExposedCredentialFileFinder files = new ExposedCredentialFileFinder(home);
        home.copy().forEach(entry -> files.walk(entry, false, Integer.MAX_VALUE, file -> true));
        home.readOnly()
                .forEach(entry ->
                        files.addMounted(entry, DEEPEST_IN_MOUNTED, ExposedCredentialFileFinder::isNamedLikeSettings));
        home.copyOnWrite().stream()
                .filter(entry -> !files.caches.contains(entry))
                .forEach(files::addCopyOnWrite);
        return files.found;
    }

    /** The settings and credential files at any depth, for folders that Coppice chose to mount. */
    public static List<Given> deepInMounted(HomeSpec home) {
        ExposedCredentialFileFinder files = new ExposedCredentialFileFinder(home);
        home.readOnly()
                .forEach(entry ->
                        files.walk(entry, true, Integer.MAX_VALUE, ExposedCredentialFileFinder::mayHoldCredentials));
        return files.found;
    }

    /** Nothing is hidden in such a folder, so more is read than in a read-only one. */
    private void addCopyOnWrite(Path entry) {
        addMounted(
                entry,
                DEEPEST_IN_COPY_ON_WRITE,
                file -> mayHoldCredentials(file)
                        || (entry.relativize(file).getNameCount() <= DEEPEST_IN_MOUNTED
                                && file.toFile().length() <= SMALL_FILE));
    }

    private static boolean mayHoldCredentials(Path file) {
        return isNamedLikeSettings(file)
                || CredentialFiles.isNamedLikeOne(String.valueOf(file.getFileName()))
                || CredentialFiles.isAmongKeys(file);
    }

    private static boolean isNamedLikeSettings(Path file) {
        return TOOL_SETTINGS.matcher(String.valueOf(file.getFileName())).matches();
    }

    private void addMounted(Path entry, int deepest, Predicate<Path> wanted) {
        if (CredentialFiles.isAmongKeys(entry)) {
            walk(entry, true, Integer.MAX_VALUE, file -> true);
        } else {
            walk(entry, true, deepest, wanted);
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
        return OptionalHostFiles.realPath(path)
                .filter(readable::mayShow)
                .filter(real ->
                        path.equals(entry) || !CredentialFiles.isAmongKeys(real) || CredentialFiles.isAmongKeys(path));
    }

    private List<Path> partsOf(Path folder) {
        if (folder.endsWith(".git")) {
            // A remote's URL may hold a token.
            return List.of(folder.resolve("config"));
        }
        return folder.endsWith("node_modules") || folder.endsWith("site-packages") || caches.contains(folder)
                ? List.of()
                : FileTrees.children(folder);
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
