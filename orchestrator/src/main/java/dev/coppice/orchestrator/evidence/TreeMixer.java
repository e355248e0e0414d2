package dev.coppice.orchestrator.evidence;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.review.FileKinds;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.DiffEntry;
import dev.coppice.worker.git.DiffEntry.Side;
import dev.coppice.worker.git.GitDiff;
import dev.coppice.worker.git.ScratchMerger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes trees with the code of one commit and the tests of another. Blocks. */
final class TreeMixer {
    private static final long LARGEST_SHARED_BYTES = 500_000;
    private static final int MOST_SHARED = 200;

    private final ScratchMerger merger;
    private final String check;
    private final Set<String> scripts;
    private final String folder;

    /** Which files start the tests is read from the task's base, which no agent has changed. */
    TreeMixer(ScratchMerger merger, Task task) throws IOException {
        this.merger = merger;
        check = requireNonNull(task.options().request().check());
        folder = task.options().project().checkFolder();
        StringBuilder commands = new StringBuilder(check);
        for (String file : List.of("package.json", "Makefile")) {
            merger.git()
                    .ask("cat-file", "blob", task.source().base() + ":" + Path.of(folder, file))
                    .ifPresent(
                            text -> commands.append('\n').append(WithinFileTestMixer.testCommands(file, text, check)));
        }
        scripts = TestScriptFinder.in(commands.toString(), folder);
    }

    /** {@code onlyRemoved} are the files of tests that it lacks, if that is all in which it differs from the code's commit. */
    record Mixed(String tree, List<String> onlyRemoved) {}

    /** Whether a mix with the tests of {@code commit} has none that the check would run, since they are all new. */
    boolean lacksTests(Mixed mixed, String commit) throws IOException {
        List<String> named = Stream.of(check.split("[\\s;&|'\"]+"))
                .map(word -> Path.of(folder).resolve(word).normalize().toString())
                .toList();
        return !mixed.onlyRemoved().isEmpty()
                && (mixed.onlyRemoved().stream().anyMatch(named::contains)
                        || merger.git().entries("ls-tree", "-r", "-z", "--name-only", commit).stream()
                                .noneMatch(this::isTest));
    }

    Mixed mix(String code, String tests) throws IOException {
        GitDiff diff = GitDiff.between(merger.git(), code, tests);
        List<DiffEntry> entries = diff.entries();
        List<Side> removed = testFiles(entries, DiffEntry::before);
        List<Side> added = new ArrayList<>(testFiles(entries, DiffEntry::after));
        List<DiffEntry> shared = entries.stream()
                .filter(entry -> entry.before() != null
                        && entry.before().mode() != DiffEntry.Mode.LINK
                        && !isTest(entry.before().path())
                        && WithinFileTestMixer.isShared(entry.before().path()))
                .limit(MOST_SHARED)
                .toList();
        Map<String, String> contents = diff.contents(shared.stream().flatMap(DiffEntry::sides), LARGEST_SHARED_BYTES);
        for (DiffEntry entry : shared) {
            Side own = requireNonNull(entry.before());
            String text = contents.get(own.id());
            String other =
                    entry.after() == null ? "" : contents.get(entry.after().id());
            String mixed =
                    text == null || other == null ? text : WithinFileTestMixer.mix(own.path(), text, other, check);
            if (mixed != null && !mixed.equals(text)) {
                added.add(new Side(own.path(), own.mode(), merger.blob(mixed)));
            }
        }
        return new Mixed(
                merger.treeWith(code, removed, added),
                added.isEmpty() ? removed.stream().map(Side::path).toList() : List.of());
    }

    private List<Side> testFiles(List<DiffEntry> entries, Function<DiffEntry, @Nullable Side> side) {
        return entries.stream()
                .flatMap(entry -> Stream.ofNullable(side.apply(entry)))
                .filter(file -> isTest(file.path()))
                .toList();
    }

    private boolean isTest(String path) {
        return FileKinds.belongsToTests(path) || scripts.contains(path);
    }
}
