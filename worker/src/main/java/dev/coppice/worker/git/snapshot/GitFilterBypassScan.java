package dev.coppice.worker.git.snapshot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.CheckAttrOutputParser;
import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.checkout.MandatoryCleanFilters;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what an agent wrote at paths under a {@link MandatoryCleanFilters required filter}. Such a filter does not run in the
 * sandbox, so these files would be stored in the clear. Paths are held as ISO 8859-1, which keeps any bytes.
 */
public final class GitFilterBypassScan {
    private static final Set<String> EMPTY_BLOBS = Set.of(
            "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
            "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813");

    private final SourceRepository source;
    private final HostGit git;
    private final String base;
    private final String start;
    private final Path scratch;

    GitFilterBypassScan(SourceRepository source, HostGit quarantine, String base, String start, Path scratch) {
        this.source = source;
        this.git = quarantine
                .offline()
                .with("GIT_INDEX_FILE", scratch.resolve("index").toString());
        this.base = base;
        this.start = start;
        this.scratch = scratch;
    }

    /** A snapshot has such files. */
    public static final class Found extends IOException {
        private final String listing;

        private Found(List<Change> files) {
            super("only your git filter may store " + TerminalText.firstFew(names(files)));
            listing = files.stream().map(file -> file.version() + "\0").collect(Collectors.joining());
        }

        /** Each blob and its path, for {@code snapshot.sh}. */
        public byte[] listing() {
            return listing.getBytes(ISO_8859_1);
        }
    }

    /** What a commit puts at a path. */
    private record Change(String commit, String mode, String blob, String path) {
        String version() {
            return blob + " " + path;
        }

        boolean hasContent() {
            return mode.startsWith("100") && !EMPTY_BLOBS.contains(blob);
        }

        boolean isOfAttributes() {
            return ("/" + path).endsWith("/.gitattributes");
        }
    }

    /** The attributes of any of these commits count for all of them, so that dropping one uncovers nothing. */
    void requireNoneIn(Set<String> commits) throws IOException {
        IoSupplier<MandatoryCleanFilters> asked = HostCommand.inBackground(() -> MandatoryCleanFilters.of(source));
        List<Change> changes = changes(lines(commits));
        MandatoryCleanFilters filters = asked.get();
        Set<String> attributed = changes.stream()
                .filter(Change::isOfAttributes)
                .map(Change::commit)
                .collect(Collectors.toCollection(HashSet::new));
        if (attributed.isEmpty() && !mayApply(filters, changes)) {
            return;
        }
        attributed.addAll(List.of(base, start));
        // Those that came with a merge of the user's own branch.
        Set<String> usersOwn = source.present(commits);
        List<Change> written = changes.stream()
                .filter(change -> change.hasContent() && !usersOwn.contains(change.commit()))
                .toList();
        List<Change> suspect = suspects(filters, attributed, written);
        Set<String> known = source.present(suspect.stream().map(Change::blob).toList());
        if (!known.isEmpty()) {
            Set<String> moved = under(filters, attributed, filesWith(known, usersOwn)).stream()
                    .map(Change::blob)
                    .collect(Collectors.toSet());
            suspect.removeIf(change -> moved.contains(change.blob()));
            Set<String> earlier = earlierVersions(
                    suspect.stream()
                            .filter(change -> known.contains(change.blob()))
                            .toList(),
                    usersOwn);
            suspect.removeIf(change -> earlier.contains(change.version()));
        }
        if (!suspect.isEmpty()) {
            throw new Found(suspect);
        }
    }

    /**
     * The files that {@code commit} and its history would bring to {@code target} in the clear, by the attributes of
     * either. A blob is in its stored form if a commit of the user's has it under a filter.
     */
    public static List<String> joining(
            SourceRepository source, String commit, String target, IoSupplier<List<String>> usersCommits)
            throws IOException {
        Path scratch = Files.createTempDirectory("coppice");
        try {
            return names(new GitFilterBypassScan(source, source.git(), commit, target, scratch).joining(usersCommits));
        } finally {
            FileTrees.delete(scratch);
        }
    }

    private List<Change> joining(IoSupplier<List<String>> usersCommits) throws IOException {
        MandatoryCleanFilters filters = MandatoryCleanFilters.of(source);
        List<Change> written = changes(git.run("rev-list", base, "^" + start) + "\n").stream()
                .filter(Change::hasContent)
                .toList();
        if (!mayApply(filters, written)) {
            return List.of();
        }
        List<Change> suspect = suspects(filters, Set.copyOf(List.of(base, start)), written);
        for (String commit : suspect.isEmpty() ? List.<String>of() : usersCommits.get()) {
            Set<String> blobs = suspect.stream().map(Change::blob).collect(Collectors.toSet());
            List<Change> same = filesOf(commit).stream()
                    .filter(file -> blobs.contains(file.blob()))
                    .toList();
            under(filters, Set.of(commit), same)
                    .forEach(stored -> suspect.removeIf(change -> change.blob().equals(stored.blob())));
        }
        Set<String> earlier = earlierVersions(suspect, Set.of());
        suspect.removeIf(change -> earlier.contains(change.version()));
        return suspect;
    }

    private boolean mayApply(MandatoryCleanFilters filters, List<Change> changes) throws IOException {
        return !filters.configured().isEmpty()
                || Stream.of(
                                CommitSpecialFiles.of(source.git(), base).filters(),
                                CommitSpecialFiles.of(source.git(), start).filters())
                        .flatMap(Set::stream)
                        .anyMatch(filters::contains)
                || !filtered(filters, changes).isEmpty();
    }

    /** Those that a filter would have changed, for all that can be told. */
    private List<Change> suspects(MandatoryCleanFilters filters, Set<String> attributed, List<Change> written)
            throws IOException {
        List<Change> suspects = new ArrayList<>(under(filters, attributed, written));
        List<Change> stripped = new ArrayList<>();
        for (Change change : suspects) {
            if (change.path().endsWith(".ipynb")
                    && git.run(null, StrippedNotebookCheck::isStripped, "cat-file", "blob", change.blob())) {
                stripped.add(change);
            }
        }
        if (!stripped.isEmpty()) {
            stripped.removeAll(under(filters.forStrippedNotebooks(source.git()), attributed, stripped));
            suspects.removeAll(stripped);
        }
        return suspects;
    }

    /** By the attributes of these commits, and by those in the user's checkout, which may not be committed yet. */
    private List<Change> under(MandatoryCleanFilters filters, Set<String> attributed, List<Change> changes)
            throws IOException {
        Set<String> filtered = new HashSet<>();
        for (String commit : changes.isEmpty() ? Set.<String>of() : attributed) {
            // A split index would leave a file in the user's repository.
            git.run("-c", "core.splitIndex=false", "-c", "index.sparse=false", "read-tree", commit);
            filtered.addAll(filtered(filters, changes, "--cached"));
        }
        filtered.addAll(filtered(filters, changes));
        return changes.stream()
                .filter(change -> filtered.contains(change.path()))
                .toList();
    }

    private Set<String> filtered(MandatoryCleanFilters filters, List<Change> changes, String... options)
            throws IOException {
        if (changes.isEmpty()) {
            return Set.of();
        }
        List<String> fields = fields(
                paths(changes).stream().map(path -> path + "\0").collect(Collectors.joining()),
                Stream.concat(Stream.of("check-attr", "-z", "--stdin", "filter"), Stream.of(options))
                        .toArray(String[]::new));
        Map<String, String> filterByPath = CheckAttrOutputParser.valuesByPath(fields);
        filterByPath.values().removeIf(filter -> !filters.contains(filter));
        return filterByPath.keySet();
    }

    /** Where the start, or a commit of the user's, has these blobs. */
    private List<Change> filesWith(Set<String> blobs, Set<String> usersOwn) throws IOException {
        List<Change> files = new ArrayList<>(changes(lines(usersOwn)));
        files.addAll(filesOf(start));
        return files.stream().filter(file -> blobs.contains(file.blob())).toList();
    }

    private List<Change> filesOf(String commit) throws IOException {
        List<Change> files = new ArrayList<>();
        for (String entry : fields("", "ls-tree", "-r", "-z", "--full-tree", commit)) {
            String[] words = entry.split("[ \t]", 4);
            if (words.length == 4) {
                files.add(new Change(commit, words[0], words[2], words[3]));
            }
        }
        return files;
    }

    /** What the user's history has had at these paths, and a revert brings back. */
    private Set<String> earlierVersions(List<Change> changes, Set<String> usersOwn) throws IOException {
        if (changes.isEmpty()) {
            return Set.of();
        }
        String history = git.run(
                input(lines(usersOwn) + start + "\n--\n"
                        + lines(paths(changes).stream()
                                .map(path -> ":(top,literal)" + path)
                                .toList())),
                HostCommand::text,
                "rev-list",
                "--stdin");
        return changes(history).stream().map(Change::version).collect(Collectors.toSet());
    }

    /** Of a merge, only what differs from all of its parents. */
    private List<Change> changes(String commits) throws IOException {
        List<String> fields =
                fields(commits, "diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "--no-renames", "-z");
        List<Change> changes = new ArrayList<>();
        String commit = "";
        for (int at = 0; at < fields.size(); at++) {
            if (fields.get(at).startsWith(":")) {
                // The modes of the parents and the commit, their blobs, and a status.
                String[] words = fields.get(at).split(" ", -1);
                changes.add(new Change(commit, words[words.length / 2 - 1], words[words.length - 2], fields.get(++at)));
            } else {
                commit = fields.get(at);
            }
        }
        return changes;
    }

    private List<String> fields(String input, String... arguments) throws IOException {
        return git.run(
                input(input),
                output -> List.of(new String(output.readAllBytes(), ISO_8859_1).split("\0", -1)),
                arguments);
    }

    private Path input(String text) throws IOException {
        return Files.writeString(scratch.resolve("input"), text, ISO_8859_1);
    }

    private static String lines(Collection<String> texts) {
        return texts.stream().map(text -> text + "\n").collect(Collectors.joining());
    }

    private static List<String> names(List<Change> files) {
        return paths(files).stream()
                .sorted()
                .map(path -> new String(path.getBytes(ISO_8859_1), UTF_8))
                .toList();
    }

    private static Set<String> paths(List<Change> changes) {
        return changes.stream().map(Change::path).collect(Collectors.toSet());
    }
}
