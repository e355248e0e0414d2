package dev.coppice.worker.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The user's repository: its folders, and queries about its objects and refs.
 *
 * @param gitFolder what all its worktrees share
 * @param worktreeFolder what git keeps for this worktree alone
 * @param objectFolders its own first, then those that it borrows from in turn
 */
public record SourceRepository(
        HostGit git, Path gitFolder, Path worktreeFolder, String objectFormat, List<Path> objectFolders) {

    /** The file in which a mirror names its original. */
    public static final String MIRROR_OF = "coppice-mirror-of";

    private static final String SYMBOLIC = "ref: ";

    public static SourceRepository open(Path root, Map<String, String> userEnvironment) throws IOException {
        if (!Files.isDirectory(root)) {
            throw new IOException("the repository " + root + " is gone; put it back first");
        }
        HostGit git = HostGit.in(root, userEnvironment);
        return isPlain(root.resolve(".git"))
                ? of(git, root.resolve(".git").toRealPath(), root.resolve(".git"), "sha1")
                : open(git);
    }

    /** The usual layout, of which git need not be asked. */
    private static boolean isPlain(Path gitFolder) throws IOException {
        return Files.isDirectory(gitFolder.resolve("objects"))
                && !Files.exists(gitFolder.resolve("commondir"))
                && !OptionalHostFiles.text(gitFolder.resolve("config"))
                        .toLowerCase(Locale.ROOT)
                        .contains("objectformat");
    }

    /** Whether a remote has promised objects that are not here. */
    public boolean mayBePartial() {
        return OptionalHostFiles.ascii(gitFolder.resolve("config")).contains("promisor = true")
                || objectFolders.stream()
                        .flatMap(objects -> FileTrees.children(objects.resolve("pack")).stream())
                        .anyMatch(file -> file.toString().endsWith(".promisor"));
    }

    public boolean isBare() {
        return gitFolder.equals(worktreeFolder)
                && OptionalHostFiles.ascii(gitFolder.resolve("config")).contains("bare = true");
    }

    /** The same for all its worktrees, and on a worker for all mirrors of one repository. */
    public String identity() throws IOException {
        String original = OptionalHostFiles.text(gitFolder.resolve(MIRROR_OF));
        return original.isEmpty() ? objectFolders.toString() : original;
    }

    /** Git that sees the objects as they are stored, and fetches none. */
    public HostGit plainGit() {
        return git.offline().with(Map.of("GIT_NO_REPLACE_OBJECTS", "1", "GIT_GRAFT_FILE", "/dev/null/none"));
    }

    /** Those of the ids that it has. */
    public Set<String> present(Collection<String> ids) throws IOException {
        return typesOf(ids).keySet();
    }

    /** Those of {@code ids} that are neither among {@code tips} nor commits in their history. */
    public Set<String> unreached(Collection<String> ids, Set<String> tips) throws IOException {
        Set<String> unreached = new HashSet<>(ids);
        unreached.removeAll(tips);
        Map<String, String> types = typesOf(unreached);
        Set<String> commits = new HashSet<>(types.keySet());
        commits.removeIf(id -> !"commit".equals(types.get(id)));
        if (!commits.isEmpty()) {
            try {
                plainGit()
                        .feed(HostGit.revisions(commits, tips), "rev-list", "--stdin")
                        .lines()
                        .forEach(commits::remove);
                unreached.removeAll(commits);
            } catch (IOException ignored) {
                // A gc has pruned part of what nothing reaches. None then counts as reached.
            }
        }
        return unreached;
    }

    private Map<String, String> typesOf(Collection<String> ids) throws IOException {
        return ids.isEmpty()
                ? Map.of()
                : plainGit()
                        .feed(List.copyOf(ids), "cat-file", "--batch-check=%(objectname) %(objecttype)")
                        .lines()
                        .map(line -> line.split(" ", 2))
                        .filter(words -> !words[1].equals("missing"))
                        .collect(Collectors.toMap(words -> words[0], words -> words[1], (first, same) -> first));
    }

    /** Whether this path of a checkout is, holds or lies in something of the commit's or of git's own. */
    public boolean holdsCodeAt(String commit, Path path) throws IOException {
        return path.toString().isEmpty()
                || path.startsWith(".git")
                || git.offline().ask("cat-file", "-e", commit + ":" + path).isPresent()
                || CommitSpecialFiles.of(git, commit).gitlinks().keySet().stream()
                        .anyMatch(path::startsWith);
    }

    public boolean hasBranch(String name) throws IOException {
        String ref = "refs/heads/" + name;
        if (hasRefTable() || Files.isRegularFile(gitFolder.resolve(ref))) {
            return git.ask("rev-parse", "-q", "--verify", ref).isPresent();
        }
        // Git would have removed that folder to make such a branch.
        return !Files.isDirectory(gitFolder.resolve(ref)) && isPacked(ref);
    }

    private boolean isPacked(String ref) throws IOException {
        Path packed = gitFolder.resolve("packed-refs");
        if (!Files.exists(packed)) {
            return false;
        }
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(Files.newInputStream(packed), UTF_8))) {
            return lines.lines().anyMatch(line -> line.endsWith(" " + ref));
        }
    }

    /** The refs of the branches that any of its worktrees is on. */
    public List<String> checkedOut() throws IOException {
        Path file = gitFolder.resolve("HEAD");
        String head = OptionalHostFiles.text(file);
        boolean simple = !hasRefTable()
                && !Files.exists(gitFolder.resolve("worktrees"))
                && !Files.isSymbolicLink(file)
                && !(head.startsWith(SYMBOLIC) && isSymbolic(targetOf(head)));
        if (simple) {
            return head.startsWith(SYMBOLIC) ? List.of(targetOf(head)) : List.of();
        }
        return ListedWorktree.all(git).stream()
                .flatMap(worktree -> Stream.ofNullable(worktree.ref()))
                .toList();
    }

    private static String targetOf(String symbolicRef) {
        return symbolicRef.substring(SYMBOLIC.length()).strip();
    }

    private boolean isSymbolic(String ref) throws IOException {
        Path file = gitFolder.resolve(ref);
        return Files.isSymbolicLink(file) || OptionalHostFiles.text(file).startsWith(SYMBOLIC);
    }

    /** Otherwise its refs are files, which are read far sooner than git starts. */
    private boolean hasRefTable() {
        return Files.exists(gitFolder.resolve("reftable"));
    }

    public static SourceRepository open(HostGit git) throws IOException {
        String[] facts = git.run(
                        "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir", "--git-dir")
                .split("\n", 3);
        return of(git, Path.of(facts[1]), Path.of(facts[2]), facts[0]);
    }

    private static SourceRepository of(HostGit git, Path gitFolder, Path worktreeFolder, String objectFormat)
            throws IOException {
        Set<Path> objectFolders = new LinkedHashSet<>();
        addWithAlternates(gitFolder.resolve("objects"), objectFolders);
        return new SourceRepository(git, gitFolder, worktreeFolder, objectFormat, List.copyOf(objectFolders));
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

    public static Path alternatesOf(Path objects) {
        return objects.resolve("info/alternates");
    }
}
