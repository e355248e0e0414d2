package dev.coppice.worker.git.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code snapshot.sh} saved. It ran beside the agent's files, so nothing here is taken on trust.
 *
 * @param tree the whole worktree, with what setup made
 * @param aside stashes and other branches that the commit does not reach; the pack has them too
 * @param stranded whether the worktree holds work that is in neither
 * @param offBranch lists the places with such work that a reply may yet bring to the branch, for the next snapshot
 * @param conflicts files of the commit that hold an unresolved conflict
 * @param unapplied files that the remaining commits of an unfinished rebase, cherry-pick, revert or am change
 * @param withheld files of the worktree that the commit lacks, because {@link GitFilterBypassScan} found them in clear text
 */
public record Snapshot(
        String commit,
        String tree,
        Path pack,
        List<String> aside,
        boolean stranded,
        @Nullable Path offBranch,
        List<String> warnings,
        List<String> conflicts,
        List<String> unapplied,
        List<String> withheld) {
    private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{40}|[0-9a-f]{64}");
    private static final int MOST_WARNINGS = 20;

    /** Commits and their pack, of which nothing more is known. */
    public static Snapshot of(String commit, Path pack, List<String> aside) {
        return new Snapshot(commit, commit, pack, aside, false, null, List.of(), List.of(), List.of(), List.of());
    }

    public static Snapshot read(Path out) throws IOException {
        return new Snapshot(
                objectId(out.resolve("commit")),
                objectId(out.resolve("tree")),
                regular(out.resolve("pack")),
                start(out.resolve("aside"))
                        .lines()
                        .filter(OBJECT_ID.asMatchPredicate())
                        .distinct()
                        .toList(),
                Files.exists(out.resolve("stranded"), NOFOLLOW_LINKS),
                Files.isRegularFile(out.resolve("off-branch"), NOFOLLOW_LINKS) ? out.resolve("off-branch") : null,
                entries(out.resolve("warnings"), "\n").limit(MOST_WARNINGS).toList(),
                entries(out.resolve("conflicts"), "\0").toList(),
                entries(out.resolve("unapplied"), "\0").toList(),
                entries(out.resolve("withheld"), "\0").toList());
    }

    private static Stream<String> entries(Path file, String separator) throws IOException {
        return Stream.of((Files.exists(file, NOFOLLOW_LINKS) ? start(file) : "").split(separator))
                .filter(entry -> !entry.isEmpty())
                .distinct();
    }

    List<String> tips() {
        return Stream.concat(Stream.of(commit), aside.stream()).toList();
    }

    public static boolean isObjectId(String text) {
        return OBJECT_ID.matcher(text).matches();
    }

    /** The tree that a script named in its output folder, if it named one. */
    public static Optional<String> treeIn(Path out) throws IOException {
        return Files.exists(out.resolve("tree"), NOFOLLOW_LINKS)
                ? Optional.of(objectId(out.resolve("tree")))
                : Optional.empty();
    }

    private static String objectId(Path file) throws IOException {
        String id = start(file).strip();
        if (!OBJECT_ID.matcher(id).matches()) {
            throw new IOException("git gave no valid " + file.getFileName());
        }
        return id;
    }

    private static String start(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(regular(file))) {
            return new String(in.readNBytes(16 * 1024), UTF_8);
        }
    }

    private static Path regular(Path file) throws IOException {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            throw new IOException("git gave no " + file.getFileName());
        }
        return file;
    }
}
