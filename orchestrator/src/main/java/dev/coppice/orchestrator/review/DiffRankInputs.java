package dev.coppice.orchestrator.review;

import dev.coppice.worker.git.DiffEntry;
import dev.coppice.worker.git.GitDiff;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the rank reads from a diff.
 *
 * @param words each with a plus if a line of code with it was added, and a minus if one was removed
 */
record DiffRankInputs(Scope scope, boolean deletesTests, Set<String> words) {
    static final DiffRankInputs UNKNOWN = new DiffRankInputs(Scope.CODE, false, Set.of());

    private static final int MOST_FILES = 100;
    private static final int MOST_WORDS = 5000;
    private static final long LARGEST_FILE_BYTES = 500_000;
    private static final Pattern NOTE =
            Pattern.compile("(?!requirements|CMakeLists)[^/]+\\.(txt|log|out|patch|diff|bak|orig)");
    private static final Pattern WORD = Pattern.compile("\\w{1,80}+|[-+*/<>=!&|%^]{1,3}+");

    /** The most that it changes. */
    enum Scope {
        CODE,
        TESTS_OR_DOCUMENTS,
        COMMENTS
    }

    static DiffRankInputs in(GitDiff diff, List<DiffEntry> entries) throws IOException {
        List<DiffEntry> code = entries.stream()
                .filter(entry -> !FileKinds.belongsToTests(entry.path())
                        && !FileKinds.isDocument(entry.path())
                        && !(entry.before() == null
                                && NOTE.matcher(entry.path()).matches()))
                .toList();
        // Agents leave scripts and notes at the top, which say nothing of their fix.
        List<DiffEntry> read = code.stream()
                .filter(entry -> entry.before() != null || entry.path().contains("/"))
                .limit(MOST_FILES)
                .toList();
        Map<String, String> contents = diff.contents(read.stream().flatMap(DiffEntry::sides), LARGEST_FILE_BYTES);
        boolean changesCode = read.size() < code.size();
        Set<String> words = new HashSet<>();
        for (DiffEntry entry : read) {
            List<String> before = lines(entry.before(), contents);
            List<String> after = lines(entry.after(), contents);
            changesCode |= !before.equals(after) || !isPlainEdit(entry, contents);
            addWords(words, "-", before, after);
            addWords(words, "+", after, before);
        }
        Scope scope =
                changesCode ? Scope.CODE : code.size() < entries.size() ? Scope.TESTS_OR_DOCUMENTS : Scope.COMMENTS;
        return new DiffRankInputs(scope, entries.stream().anyMatch(RiskyChangeDetector::removesTest), words);
    }

    private static boolean isPlainEdit(DiffEntry entry, Map<String, String> contents) {
        DiffEntry.Side before = entry.before();
        DiffEntry.Side after = entry.after();
        return before != null
                && after != null
                && before.path().equals(after.path())
                && before.mode() == after.mode()
                && contents.containsKey(before.id())
                && contents.containsKey(after.id());
    }

    private static List<String> lines(DiffEntry.@Nullable Side side, Map<String, String> contents) {
        return side == null ? List.of() : CodeCommentStripper.of(side.path(), contents.getOrDefault(side.id(), ""));
    }

    /** Of the lines that {@code own} has more often than {@code other}. */
    private static void addWords(Set<String> words, String sign, List<String> own, List<String> other) {
        Map<String, Integer> left = new HashMap<>();
        other.forEach(line -> left.merge(line, 1, Integer::sum));
        for (String line : own) {
            if (left.merge(line, -1, Integer::sum) < 0) {
                WORD.matcher(line)
                        .results()
                        .limit(Math.max(0, MOST_WORDS - words.size()))
                        .forEach(word -> words.add(sign + word.group()));
            }
        }
    }

    /** Jaccard's, from 0 to 1. */
    double similarity(DiffRankInputs other) {
        long shared = words.stream().filter(other.words::contains).count();
        return shared == 0 ? 0 : (double) shared / (words.size() + other.words.size() - shared);
    }
}
