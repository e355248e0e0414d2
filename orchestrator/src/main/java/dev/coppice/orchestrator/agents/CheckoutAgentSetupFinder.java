package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.HostGit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's checkout, as far as it holds an agent's set-up. Blocks. */
public final class CheckoutAgentSetupFinder {
    /** For a worker, whose mirror has no files, and for {@code doctor} outside a repository. */
    public static final CheckoutAgentSetupFinder NONE = new CheckoutAgentSetupFinder(null, "", null, Map.of());

    private static final String EVERY_LEVEL = ".../";

    private final @Nullable Path root;
    private final String folder;
    private final @Nullable String base;
    private final Map<String, String> environment;
    private final Map<List<String>, List<String>> untracked = new ConcurrentHashMap<>();

    /** The agent starts in {@code folder}, relative to the root. A file that {@code base} has counts as tracked. */
    public CheckoutAgentSetupFinder(
            @Nullable Path root, String folder, @Nullable String base, Map<String, String> environment) {
        this.root = root != null && Files.exists(root.resolve(".git")) ? root : null;
        this.folder = folder;
        this.base = base;
        this.environment = environment;
    }

    public Optional<Path> root() {
        return Optional.ofNullable(root);
    }

    /** Where the agent starts. */
    public Optional<Path> folder() {
        return root().map(top -> top.resolve(folder));
    }

    /** The checkout that a linked worktree belongs to, under which agents keep a project's records. Otherwise the root. */
    Optional<Path> mainRoot() {
        return root().map(top -> Pattern.compile("gitdir: (.+)/\\.git/worktrees/[^/]+")
                .matcher(TextFiles.readOrEmpty(top.resolve(".git")).strip())
                .results()
                .flatMap(link -> OptionalHostFiles.realPath(top.resolve(link.group(1))).stream())
                .findFirst()
                .orElse(top));
    }

    /** The top, as an empty name, and then each folder down to this one. */
    public static List<String> levelsDownTo(String folder) {
        Path path = Path.of(folder);
        return Stream.concat(
                        Stream.of(""),
                        IntStream.rangeClosed(1, path.getNameCount())
                                .mapToObj(depth -> path.subpath(0, depth).toString()))
                .distinct()
                .toList();
    }

    /** Where a name is looked for, relative to the root: in the agent's folder, or with {@link #EVERY_LEVEL} from the top down to that. */
    List<String> places(String name) {
        return name.startsWith(EVERY_LEVEL)
                ? atEveryLevel(name.substring(EVERY_LEVEL.length()))
                : List.of(Path.of(folder, name).toString());
    }

    List<String> atEveryLevel(String name) {
        return levelsDownTo(folder).stream()
                .map(level -> Path.of(level, name).toString())
                .toList();
    }

    boolean contains(Path path) {
        return root != null && path.startsWith(root);
    }

    /** The files at or under these paths that git does not track, ignored or not. */
    List<String> untracked(List<String> paths) {
        Path top = root;
        List<String> present = paths.stream()
                .filter(path -> top != null && Files.exists(top.resolve(path)))
                .toList();
        return top == null || present.isEmpty()
                ? List.of()
                : untracked.computeIfAbsent(present, key -> listUntracked(top, present));
    }

    private List<String> listUntracked(Path top, List<String> paths) {
        try {
            return HostGit.in(top, environment)
                    .entries(Stream.of(
                                    List.of("ls-files", "-z", "--others", "--exclude=node_modules"),
                                    base == null ? List.<String>of() : List.of("--with-tree=" + base),
                                    List.of("--"),
                                    paths)
                            .flatMap(List::stream)
                            .toArray(String[]::new))
                    .stream()
                    .filter(path -> Files.isRegularFile(top.resolve(path)) && !path.contains("\n"))
                    .toList();
        } catch (IOException e) {
            throw Refusal.unavailable(
                    "cannot read the repository (" + e.getMessage() + "); check it with `git status`");
        }
    }

    /** The same for one absolute path in the checkout. */
    List<String> untrackedAt(Path path) {
        return root().map(top -> untracked(List.of(top.relativize(path).toString())))
                .orElse(List.of());
    }

    Optional<Path> untrackedFile(String path) {
        return root().filter(top -> untracked(List.of(path)).contains(path)).map(top -> top.resolve(path));
    }

    /** A tracked file is never read through a link, which could lead into the home. */
    Optional<Path> trackedFile(String path) {
        return root().map(top -> top.resolve(path))
                .filter(file -> OptionalHostFiles.realPath(file)
                        .equals(root().flatMap(OptionalHostFiles::realPath).map(top -> top.resolve(path))));
    }

    Optional<AgentSettingsFile> settings(String path) {
        Optional<Path> own = untrackedFile(path);
        if (own.isPresent()) {
            return AgentSettingsFile.read(own.get(), AgentSettingsFile.Scope.LOCAL, null);
        }
        try {
            return trackedFile(path)
                    .flatMap(file -> AgentSettingsFile.read(file, AgentSettingsFile.Scope.PROJECT, null));
        } catch (Refusal broken) {
            // The agent meets the same file, and mending it may be the task.
            return Optional.empty();
        }
    }
}
