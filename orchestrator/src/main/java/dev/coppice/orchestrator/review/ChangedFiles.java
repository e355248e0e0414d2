package dev.coppice.orchestrator.review;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.review.ChangedFile.Content;
import dev.coppice.orchestrator.review.ChangedFile.Kind;
import dev.coppice.orchestrator.review.ChangedFile.Version;
import dev.coppice.worker.git.DiffEntry;
import dev.coppice.worker.git.DiffEntry.Side;
import dev.coppice.worker.git.DiffSize;
import dev.coppice.worker.git.GitDiff;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.AmountFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of one diff, numbered from zero. Whatever needs their content is read on first use, and cached. */
final class ChangedFiles {
    /** Git needs a few times a file's size in memory to write its patch. */
    private static final long LARGEST_PATCH_FILE_BYTES = 512 << 20;

    private final GitDiff diff;
    private final List<DiffEntry> entries;
    private final Set<String> touched = new HashSet<>();
    private final Set<String> folders = new HashSet<>();
    private final Map<Integer, ChangedFile> described = new ConcurrentHashMap<>();
    private @Nullable List<Flag> flags;
    private @Nullable DiffSize size;
    private @Nullable DiffRankInputs edits;

    ChangedFiles(GitDiff diff) throws IOException {
        this.diff = diff;
        this.entries = diff.entries();
        entries.stream().flatMap(DiffEntry::sides).map(Side::path).forEach(this::touch);
    }

    private void touch(String path) {
        touched.add(path);
        for (int end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
            folders.add(path.substring(0, end));
        }
    }

    int count() {
        return entries.size();
    }

    DiffEntry entry(int number) {
        return entries.get(number);
    }

    List<ChangedFile> describe(List<Integer> numbers) throws IOException {
        List<Integer> unread = numbers.stream()
                .filter(number -> !described.containsKey(number))
                .toList();
        List<DiffEntry> wanted = unread.stream().map(entries::get).toList();
        Map<String, Long> sizes = diff.sizes(wanted.stream().flatMap(DiffEntry::sides));
        List<GitDiff.LineCount> counts = diff.lineCounts(wanted);
        for (int i = 0; i < unread.size(); i++) {
            described.put(unread.get(i), describe(unread.get(i), counts.get(i), sizes));
        }
        return numbers.stream()
                .map(number -> requireNonNull(described.get(number)))
                .toList();
    }

    private ChangedFile describe(int number, GitDiff.LineCount lines, Map<String, Long> sizes) {
        DiffEntry entry = entries.get(number);
        Content content = lines.added() + lines.deleted() == 0 ? Content.SAME : Content.TEXT;
        if (lines.binary()) {
            boolean large =
                    entry.sides().anyMatch(side -> sizes.getOrDefault(side.id(), 0L) > GitDiff.LARGEST_TEXT_BYTES);
            content = large ? Content.TOO_LARGE : Content.BINARY;
        }
        return new ChangedFile(
                number,
                kind(entry),
                version(entry.before(), sizes),
                version(entry.after(), sizes),
                content,
                lines.added(),
                lines.deleted());
    }

    private static Kind kind(DiffEntry entry) {
        Side before = entry.before();
        if (before == null || entry.after() == null) {
            return before == null ? Kind.ADDED : Kind.DELETED;
        }
        return before.path().equals(entry.path()) ? Kind.MODIFIED : Kind.RENAMED;
    }

    private static @Nullable Version version(@Nullable Side side, Map<String, Long> sizes) {
        return side == null ? null : new Version(side.path(), side.mode(), sizes.getOrDefault(side.id(), 0L));
    }

    FileDiffHunks hunks(int number) throws IOException {
        return diff.readHunks(entries.get(number), HunkReader::read);
    }

    void writePatch(OutputStream out) throws IOException {
        Map<String, Long> sizes =
                diff.sizes(entries.stream().filter(DiffEntry::changesContent).flatMap(DiffEntry::sides));
        for (DiffEntry entry : entries) {
            if (entry.sides().anyMatch(side -> sizes.getOrDefault(side.id(), 0L) > LARGEST_PATCH_FILE_BYTES)) {
                throw Refusal.badInput(
                        TerminalText.line(entry.path(), 200) + " is over " + AmountFormat.size(LARGEST_PATCH_FILE_BYTES)
                                + ", too large for a patch; read the other files on the diff page, or with git diff");
            }
        }
        diff.writePatch(out);
    }

    synchronized DiffSize size() throws IOException {
        if (size == null) {
            size = diff.size();
        }
        return size;
    }

    synchronized List<Flag> flags() throws IOException {
        if (flags == null) {
            flags = RiskyChangeDetector.in(diff, entries);
        }
        return flags;
    }

    synchronized DiffRankInputs edits() throws IOException {
        if (edits == null) {
            edits = DiffRankInputs.in(diff, entries);
        }
        return edits;
    }

    /** The paths that both changed, or where one has a file and the other a folder. */
    Set<String> sharedWith(ChangedFiles other) {
        return Stream.concat(
                        touched.stream().filter(path -> other.touched.contains(path) || other.folders.contains(path)),
                        other.touched.stream().filter(folders::contains))
                .collect(Collectors.toSet());
    }

    boolean touches(String path) {
        return touched.contains(path);
    }
}
