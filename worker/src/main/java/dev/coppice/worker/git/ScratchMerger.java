package dev.coppice.worker.git;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.CommitAuthor;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Merges commits of the user's repository without touching it. Git's own engine does the work, so that renames are
 * followed as a {@code git merge} would. It runs in a {@link ScratchRepository}, so that no merge driver
 * starts on an agent's files. Every method blocks.
 */
public final class ScratchMerger implements Closeable {
    private static final int CONFLICTS = 1;
    private static final Map<String, String> SCRATCH_IDENTITY =
            new CommitAuthor("Coppice", "coppice@localhost").gitVariablesAt(Instant.EPOCH);

    private final SourceRepository source;
    private final ScratchRepository scratch;
    private final HostGit git;
    private final TemporaryRefs temporaryRefs = new TemporaryRefs();
    private final Map<String, String> trees = new HashMap<>();
    private final Map<List<String>, Merged> applied = new HashMap<>();

    private ScratchMerger(SourceRepository source, ScratchRepository scratch) {
        this.source = source;
        this.scratch = scratch;
        this.git = scratch.git();
    }

    /** A merged tree, which is of use only if no file conflicts. */
    public record Merged(String tree, boolean clean, List<String> conflicts) {}

    public static ScratchMerger open(Path repo, Map<String, String> userEnvironment) throws IOException {
        SourceRepository source = SourceRepository.open(repo, userEnvironment);
        ScratchRepository scratch =
                ScratchRepository.over(source.objectFolders().get(0), source.objectFormat(), source.git());
        if (Files.exists(source.gitFolder().resolve("shallow"))) {
            Files.copy(source.gitFolder().resolve("shallow"), scratch.folder().resolve("shallow"));
        }
        return new ScratchMerger(source, scratch);
    }

    /** Sees the repository's objects and those made here, but no ref. */
    public HostGit git() {
        return git;
    }

    public Merged merge(String ours, String theirs) throws IOException {
        HostCommand.Result<String> result = git.attempt(
                null,
                HostCommand::text,
                "merge-tree",
                "--write-tree",
                "--name-only",
                "--no-messages",
                "-z",
                ours,
                theirs);
        if (result.exitCode() > CONFLICTS || result.output().isEmpty()) {
            throw new IOException("git merge-tree, which needs git 2.38 or later: " + result.errors());
        }
        List<String> entries = Arrays.stream(result.output().split("\0")).toList();
        return new Merged(
                entries.get(0),
                result.succeeded(),
                entries.stream().skip(1).distinct().toList());
    }

    /** Applies the difference between two commits to a third, whatever the history of any of them. */
    public Merged apply(String from, String to, String onto) throws IOException {
        List<String> key = List.of(treeOf(from), treeOf(to), treeOf(onto));
        if (key.get(0).equals(key.get(2)) || key.get(0).equals(key.get(1))) {
            return new Merged(key.get(0).equals(key.get(2)) ? key.get(1) : key.get(2), true, List.of());
        }
        Merged merged = applied.get(key);
        if (merged == null) {
            // As children of one commit they have that as their merge base, which git 2.38 cannot be told.
            merged = merge(scratchCommit(key.get(2), List.of(from)), scratchCommit(key.get(1), List.of(from)));
            applied.put(key, merged);
        }
        return merged;
    }

    /**
     * Makes a conflict of each file that a clean merge of two commits joined line by line, if the attributes of {@code ours}
     * forbid that. Git reads none in a bare repository.
     */
    public Merged withMergeAttributes(Merged merged, String theirs, String ours) throws IOException {
        if (!merged.clean()
                || merged.tree().equals(treeOf(ours))
                || merged.tree().equals(treeOf(theirs))) {
            return merged;
        }
        Set<String> joined = new LinkedHashSet<>(changedFiles(ours, merged.tree()));
        joined.retainAll(new HashSet<>(changedFiles(theirs, merged.tree())));
        List<String> conflicts = new ArrayList<>();
        if (!joined.isEmpty()) {
            git.run("read-tree", ours);
            Path input = Files.writeString(scratch.folder().resolve("paths"), String.join("\0", joined));
            String[] fields = git.run(input, HostCommand::text, "check-attr", "--cached", "-z", "--stdin", "merge")
                    .split("\0", -1);
            for (Map.Entry<String, String> file :
                    CheckAttrOutputParser.valuesByPath(List.of(fields)).entrySet()) {
                if (file.getValue().matches("unset|binary") && isChangedByBoth(file.getKey(), ours, theirs)) {
                    conflicts.add(file.getKey());
                }
            }
        }
        return new Merged(merged.tree(), conflicts.isEmpty(), conflicts);
    }

    /** False for a file that one side only renamed. */
    private boolean isChangedByBoth(String file, String ours, String theirs) throws IOException {
        return git.ask("rev-parse", ours + ":" + file, theirs + ":" + file).isPresent();
    }

    /** Whether a merge into this commit is clean and leaves its files as they are. */
    public boolean changesNothing(Merged merged, String commit) throws IOException {
        return merged.clean() && merged.tree().equals(treeOf(commit));
    }

    /** Between two commits or trees. */
    public List<String> changedFiles(String from, String to) throws IOException {
        return git.entries("diff-tree", "-r", "-z", "--name-only", from, to);
    }

    /** Empty if they share no history, or if either is unknown. */
    public List<String> mergeBases(String one, String other) throws IOException {
        return git.ask("merge-base", "--all", one, other).orElse("").lines().toList();
    }

    /** {@code identity} holds git's variables for author and committer. */
    public String commit(
            String tree, List<String> parents, String message, Map<String, String> identity, String... options)
            throws IOException {
        List<String> arguments = new ArrayList<>(List.of("commit-tree", tree));
        arguments.addAll(List.of(options));
        parents.forEach(parent -> arguments.addAll(List.of("-p", parent)));
        return git.with(identity)
                .run(
                        Files.writeString(scratch.folder().resolve("message"), message),
                        HostCommand::text,
                        arguments.toArray(String[]::new))
                .strip();
    }

    /** The message with this trailer, unless it has one of that name. */
    public String withTrailer(String message, String trailer) throws IOException {
        return git.run(
                Files.writeString(scratch.folder().resolve("message"), message.strip() + "\n"),
                HostCommand::text,
                "interpret-trailers",
                "--no-divider",
                "--if-exists",
                "doNothing",
                "--trailer",
                trailer);
    }

    /** A commit that only serves a merge or a diff. The same arguments give the same one. */
    public String scratchCommit(String tree, List<String> parents) throws IOException {
        return commit(tree, parents, "", SCRATCH_IDENTITY);
    }

    /** Stores a file's content, given a byte to a character, and returns its id. */
    public String blob(String content) throws IOException {
        return git.run(
                        Files.writeString(scratch.folder().resolve("blob"), content, ISO_8859_1),
                        HostCommand::text,
                        "hash-object",
                        "-w",
                        "--no-filters",
                        "--stdin")
                .strip();
    }

    /** The tree of a commit without the {@code removed} files, and with the {@code added} ones. */
    public String treeWith(String commit, List<DiffEntry.Side> removed, List<DiffEntry.Side> added) throws IOException {
        if (removed.isEmpty() && added.isEmpty()) {
            return treeOf(commit);
        }
        String lines = Stream.concat(
                        removed.stream().map(side -> "0 " + side.id() + "\t" + side.path()),
                        added.stream().map(side -> side.mode().octal() + " " + side.id() + "\t" + side.path()))
                .map(line -> line + "\0")
                .collect(Collectors.joining());
        git.run("read-tree", commit);
        git.run(
                Files.write(scratch.folder().resolve("entries"), GitFileNameCodec.encode(lines)),
                HostCommand::text,
                "update-index",
                "--replace",
                "-z",
                "--index-info");
        return git.run("write-tree", "--missing-ok");
    }

    public String treeOf(String commit) throws IOException {
        if (!trees.containsKey(commit)) {
            trees.put(commit, git.run("rev-parse", commit + "^{tree}"));
        }
        return requireNonNull(trees.get(commit));
    }

    /**
     * Copies a commit made here into the user's repository, and holds it there until this merger is closed.
     *
     * @param known the repository's commits that it was made of, its first parent first
     */
    public void keep(String commit, List<String> known) throws IOException {
        temporaryRefs.bring(source, git, commit, known, scratch.folder());
    }

    @Override
    public void close() throws IOException {
        temporaryRefs.close();
        scratch.close();
    }
}
