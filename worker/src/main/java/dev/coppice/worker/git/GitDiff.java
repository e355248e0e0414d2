package dev.coppice.worker.git;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.worker.git.DiffEntry.Mode;
import dev.coppice.worker.git.DiffEntry.Side;
import dev.coppice.worker.process.HostCommand;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The difference between two commits. Every file list, line count and patch comes from here, so they all agree. Git runs
 * in a {@link ScratchRepository}, where no setting or attribute can change the result. Every method blocks.
 */
public final class GitDiff {
    /** Git treats a larger file as binary, and so does not load it to count or show its lines. */
    public static final long LARGEST_TEXT_BYTES = 32 << 20;

    /** Git's own default limit, stated because it differs between versions. */
    private static final String FIND_RENAMES = "-M -l1000";

    /** The user's and the system's attributes files would apply even in a scratch repository. */
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "GIT_ATTR_NOSYSTEM",
            "1",
            "GIT_CONFIG_COUNT",
            "2",
            "GIT_CONFIG_KEY_0",
            "core.attributesFile",
            "GIT_CONFIG_VALUE_0",
            "/dev/null",
            "GIT_CONFIG_KEY_1",
            "core.bigFileThreshold",
            "GIT_CONFIG_VALUE_1",
            Long.toString(LARGEST_TEXT_BYTES));

    private static final int BATCH_ENTRIES = 5000;

    private final HostGit git;
    private final Path objects;
    private final String from;
    private final String to;

    /** The lines that changed in one file. A binary file has none. */
    public record LineCount(int added, int deleted, boolean binary) {}

    @FunctionalInterface
    private interface BatchConsumer {
        void accept(List<DiffEntry> batch) throws IOException;
    }

    private GitDiff(HostGit git, Path objects, String from, String to) {
        this.git = git;
        this.objects = objects;
        this.from = from;
        this.to = to;
    }

    /** Takes two full commit ids of the repository that {@code git} runs in. */
    public static GitDiff between(HostGit git, String from, String to) throws IOException {
        Optional<String> known = git.variable("GIT_OBJECT_DIRECTORY");
        String objects = known.isPresent()
                ? known.get()
                : git.run("rev-parse", "--path-format=absolute", "--git-path", "objects");
        return new GitDiff(git, Path.of(objects), from, to);
    }

    /** The changed files, in the order of the patch. Reads their content only to find renames. */
    public List<DiffEntry> entries() throws IOException {
        List<DiffEntry> entries = new ArrayList<>();
        readEntries(entries::addAll);
        return entries;
    }

    /**
     * The sum of the line counts of all entries. Its memory does not grow with their number. Where there may be renames, one
     * command would not do: having loaded a large file to find them, git counts its lines too.
     */
    public DiffSize size() throws IOException {
        try (ScratchRepository scratch = scratch()) {
            Optional<DiffSize> plain =
                    diffTree(scratch, commits(), "--no-renames --raw --numstat", GitDiff::sizeUnlessRenamed);
            if (plain.isPresent()) {
                return plain.get();
            }
        }
        List<DiffSize> parts = new ArrayList<>();
        readEntries(batch -> parts.add(DiffSize.of(lineCounts(batch))));
        return parts.stream().reduce(new DiffSize(0, 0, 0), DiffSize::plus);
    }

    /** Empty if some files were added and others deleted. Git quotes a line break in a name, so each file has one line. */
    private static Optional<DiffSize> sizeUnlessRenamed(InputStream output) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(output, ISO_8859_1));
        Set<Character> statuses = new HashSet<>();
        DiffSize size = new DiffSize(0, 0, 0);
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            String[] fields = line.split("\t", 3);
            if (line.startsWith(":")) {
                statuses.add(fields[0].charAt(fields[0].length() - 1));
            } else {
                size = size.plus(DiffSize.of(List.of(lineCount(fields))));
            }
        }
        return statuses.contains('A') && statuses.contains('D') ? Optional.empty() : Optional.of(size);
    }

    private static LineCount lineCount(String[] numstat) {
        return numstat[0].equals("-")
                ? new LineCount(0, 0, true)
                : new LineCount(Integer.parseInt(numstat[0]), Integer.parseInt(numstat[1]), false);
    }

    private void readEntries(BatchConsumer consumer) throws IOException {
        try (ScratchRepository scratch = scratch()) {
            diffTree(scratch, commits(), FIND_RENAMES + " --raw -z", output -> {
                Scanner fields = new Scanner(output, ISO_8859_1).useDelimiter("\0");
                while (fields.hasNext()) {
                    List<DiffEntry> batch = new ArrayList<>();
                    while (batch.size() < BATCH_ENTRIES && fields.hasNext()) {
                        batch.add(nextEntry(fields));
                    }
                    consumer.accept(batch);
                }
                return consumer;
            });
        }
    }

    /** Git writes ":old-mode new-mode old-id new-id status", then the path, and for a rename the new path. */
    private static DiffEntry nextEntry(Scanner fields) {
        String[] header = fields.next().substring(1).split(" ", -1);
        String oldPath = nextPath(fields);
        String newPath = header[4].startsWith("R") ? nextPath(fields) : oldPath;
        return new DiffEntry(side(oldPath, header[0], header[2]), side(newPath, header[1], header[3]));
    }

    private static String nextPath(Scanner fields) {
        return GitFileNameCodec.decode(fields.next().getBytes(ISO_8859_1));
    }

    /** One count for each of these entries. Reads no other file. */
    public List<LineCount> lineCounts(List<DiffEntry> entries) throws IOException {
        List<LineCount> counts = new ArrayList<>(Collections.nCopies(entries.size(), new LineCount(0, 0, false)));
        if (entries.stream().anyMatch(DiffEntry::changesContent)) {
            for (String line :
                    diffEntries(entries, "--numstat", HostCommand::text).lines().toList()) {
                String[] fields = line.split("\t", -1);
                counts.set(Integer.parseInt(fields[2]), lineCount(fields));
            }
        }
        return counts;
    }

    /** The sizes in bytes of these files by their ids, without reading them. A submodule has none. */
    public Map<String, Long> sizes(Stream<Side> sides) throws IOException {
        List<String> ids = sides.filter(side -> side.mode() != Mode.SUBMODULE)
                .map(Side::id)
                .distinct()
                .toList();
        Map<String, Long> sizes = new HashMap<>();
        if (!ids.isEmpty()) {
            try (ScratchRepository scratch = scratch()) {
                for (String line : scratch.git()
                        .feed(ids, "cat-file", "--batch-check=%(objectname) %(objectsize)")
                        .lines()
                        .toList()) {
                    String[] fields = line.split(" ", -1);
                    if (fields[1].equals("missing")) {
                        throw new IOException("object " + fields[0] + " is missing");
                    }
                    sizes.put(fields[0], Long.parseLong(fields[1]));
                }
            }
        }
        return sizes;
    }

    /** The content of these files by their ids, a byte to a character. Larger ones, and submodules, are left out. */
    public Map<String, String> contents(Stream<Side> sides, long mostBytes) throws IOException {
        Map<String, Long> sizes = sizes(sides);
        List<String> ids = sizes.keySet().stream()
                .filter(id -> sizes.getOrDefault(id, 0L) <= mostBytes)
                .toList();
        if (ids.isEmpty()) {
            return Map.of();
        }
        try (ScratchRepository scratch = scratch()) {
            return scratch.git()
                    .run(
                            Files.write(scratch.folder().resolve("ids"), ids),
                            output -> {
                                Map<String, String> contents = new HashMap<>();
                                for (String id : ids) {
                                    output.skipNBytes(id.length() + 1L);
                                    contents.put(
                                            id,
                                            new String(
                                                    output.readNBytes(sizes.getOrDefault(id, 0L)
                                                            .intValue()),
                                                    ISO_8859_1));
                                    output.skipNBytes(1);
                                }
                                return contents;
                            },
                            "cat-file",
                            "--batch=%(objectname)");
        }
    }

    /** Gives {@code reader} the unified diff of one entry. Its headers do not hold the file's real name or mode. */
    public <T> T readHunks(DiffEntry entry, HostCommand.Reader<T> reader) throws IOException {
        return diffEntries(List.of(entry), "--patch", reader);
    }

    /** Writes a patch that {@code git apply} takes, and leaves {@code out} open. Git holds one file at a time in memory. */
    public void writePatch(OutputStream out) throws IOException {
        try (ScratchRepository scratch = scratch()) {
            diffTree(
                    scratch,
                    commits(),
                    FIND_RENAMES + " --patch --binary --full-index",
                    patch -> patch.transferTo(out));
        }
    }

    /**
     * Compares two temporary trees in which each entry is named by its index. Real paths cannot select the entries: a name
     * that is not UTF-8 cannot be passed as an argument, and git might pair the renames of a subset differently.
     */
    private <T> T diffEntries(List<DiffEntry> entries, String options, HostCommand.Reader<T> reader)
            throws IOException {
        try (ScratchRepository scratch = scratch()) {
            Path input = Files.writeString(
                    scratch.folder().resolve("trees"),
                    tree(entries, DiffEntry::before) + tree(entries, DiffEntry::after));
            List<String> trees = scratch.git()
                    .run(input, HostCommand::text, "mktree", "--batch", "--missing")
                    .lines()
                    .toList();
            return diffTree(scratch, trees, "--no-renames " + options, reader);
        }
    }

    /** The input of {@code git mktree --batch} for one tree. */
    private static String tree(List<DiffEntry> entries, Function<DiffEntry, @Nullable Side> sideOf) {
        StringBuilder lines = new StringBuilder();
        for (int index = 0; index < entries.size(); index++) {
            Side side = sideOf.apply(entries.get(index));
            if (side != null) {
                lines.append(side.mode() == Mode.SUBMODULE ? "160000 commit " : "100644 blob ");
                lines.append(side.id()).append('\t').append(index).append('\n');
            }
        }
        return lines.append('\n').toString();
    }

    private static <T> T diffTree(
            ScratchRepository scratch, List<String> trees, String options, HostCommand.Reader<T> reader)
            throws IOException {
        String[] arguments = Stream.concat(Stream.of(("diff-tree -r " + options).split(" ")), trees.stream())
                .toArray(String[]::new);
        return scratch.git().with(ENVIRONMENT).run(null, reader, arguments);
    }

    private List<String> commits() {
        return List.of(from + "^{commit}", to + "^{commit}");
    }

    private ScratchRepository scratch() throws IOException {
        return ScratchRepository.over(objects, to.length() == 64 ? "sha256" : "sha1", git);
    }

    private static @Nullable Side side(String path, String mode, String id) {
        if (mode.equals("000000")) {
            return null;
        }
        Mode type = switch (mode) {
            case "160000" -> Mode.SUBMODULE;
            case "120000" -> Mode.LINK;
            case "100755" -> Mode.EXECUTABLE;
            default -> Mode.FILE;
        };
        return new Side(path, type, id);
    }
}
