package dev.coppice.orchestrator.review;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.api.ComparisonJson.Names;
import dev.coppice.worker.git.DiffEntry;
import dev.coppice.worker.git.DiffEntry.Mode;
import dev.coppice.worker.git.DiffEntry.Side;
import dev.coppice.worker.git.GitDiff;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the changes that can make a check pass wrongly, or that run code on a machine which checks them out. */
final class RiskyChangeDetector {
    private static final long LARGE_BYTES = 1_000_000;
    private static final int MANY_FILES = 1000;

    private static final Predicate<String> CI = FileKinds.pathsEndingIn("""
            \\.github/(workflows|actions)/.*   \\.(circleci|buildkite|woodpecker|gitlab/ci)/.*
            \\.(gitea|forgejo)/workflows/.*   Jenkinsfile[^/]*
            (\\.gitlab-ci|\\.travis|\\.drone|\\.woodpecker|\\.?appveyor|(azure|bitbucket)-pipelines)\\.ya?ml""");
    private static final Predicate<String> HOOK = FileKinds.pathsEndingIn("""
            \\.(githooks|git-hooks|hooks|husky|devcontainer)/.*   \\.pre-commit-config\\.ya?ml   \\.?lefthook[^/]*
            hooks/(pre|post|commit|prepare)-[a-z-]+   \\.(envrc|gitattributes|gitmodules|mcp\\.json|coppice\\.yaml)
            \\.vscode/(tasks|settings)\\.json   \\.(claude|codex|gemini|cursor)/(settings|config|hooks).*""");
    private static final Predicate<String> BUILD = FileKinds.pathsEndingIn("""
            (GNUm|M|m)akefile([._][^/]*)?   [^/]*\\.(mk|cmake|gradle|gradle\\.kts|gemspec|bzl|csproj|sbt)
            CMakeLists\\.txt   meson\\.build   configure(\\.ac)?   BUILD(\\.bazel)?   [Jj]ustfile   Taskfile\\.ya?ml
            pom\\.xml   (mvn|gradle)w   \\.mvn/.*   gradle/wrapper/.*   build\\.(rs|sh|xml|zig)   Cargo\\.toml
            \\.cargo/config[^/]*   go\\.mod   package\\.json   \\.(npm|yarn)rc[^/]*   composer\\.json   mix\\.exs
            (setup|conftest|noxfile)\\.py   (tox|pytest)\\.ini   setup\\.cfg   pyproject\\.toml   requirements[^/]*\\.txt
            (jest|vitest|vite|webpack)\\.config\\.[^/]+   (Gem|Rake)file   (Docker|Container)file[^/]*   flake\\.nix""");

    private static final Predicate<String> GENERATED = FileKinds.pathsEndingIn("""
            (node_modules|bower_components|site-packages|__pycache__|\\.venv|\\.tox|\\.gradle|\\.next|\\.terraform)/.*
            target/(classes|debug|release)/.*""");

    private final List<DiffEntry> entries;
    private final List<Flag> flags = new ArrayList<>();

    private RiskyChangeDetector(List<DiffEntry> entries) {
        this.entries = entries;
    }

    static List<Flag> in(GitDiff diff, List<DiffEntry> entries) throws IOException {
        RiskyChangeDetector found = new RiskyChangeDetector(entries);
        List<DiffEntry> added =
                entries.stream().filter(entry -> entry.before() == null).toList();
        found.add(
                "generated",
                "Dependencies or build output",
                added.stream().filter(entry -> GENERATED.test(entry.path())).toList());
        found.add("many_files", "Very many new files", added.size() < MANY_FILES ? List.of() : added);
        found.add("tests_deleted", "Tests deleted", RiskyChangeDetector::removesTest);
        found.add("tests_edited", "Tests edited", RiskyChangeDetector::editsTest);
        found.add("ci", "CI files", entry -> paths(entry).anyMatch(CI));
        found.add("hooks", "Hooks and tool settings", entry -> paths(entry).anyMatch(HOOK));
        found.add("build", "Build scripts", entry -> paths(entry).anyMatch(BUILD));
        found.add(
                "executables",
                "New executables",
                entry -> is(entry.after(), Mode.EXECUTABLE) && !is(entry.before(), Mode.EXECUTABLE));
        found.add(
                "links",
                "Links and submodules",
                entry -> is(entry.after(), Mode.LINK) || is(entry.after(), Mode.SUBMODULE));
        found.add("binaries", "Large binaries", largeBinaries(diff, entries));
        return List.copyOf(found.flags);
    }

    private void add(String kind, String title, Predicate<DiffEntry> test) {
        add(kind, title, entries.stream().filter(test).toList());
    }

    private void add(String kind, String title, List<DiffEntry> matches) {
        if (!matches.isEmpty()) {
            flags.add(new Flag(
                    kind, title, Names.of(matches.stream().map(DiffEntry::path).toList())));
        }
    }

    private static Stream<String> paths(DiffEntry entry) {
        return entry.sides().map(Side::path);
    }

    /** A test that is moved out of the tests no longer runs, so it counts as deleted. */
    static boolean removesTest(DiffEntry entry) {
        return isTest(entry.before()) && !isTest(entry.after());
    }

    private static boolean editsTest(DiffEntry entry) {
        return isTest(entry.before()) && isTest(entry.after());
    }

    private static boolean isTest(@Nullable Side side) {
        return side != null && FileKinds.isTest(side.path());
    }

    private static boolean is(@Nullable Side side, Mode mode) {
        return side != null && side.mode() == mode;
    }

    private static List<DiffEntry> largeBinaries(GitDiff diff, List<DiffEntry> entries) throws IOException {
        List<DiffEntry> written = entries.stream()
                .filter(entry -> entry.after() != null && entry.changesContent())
                .toList();
        Map<String, Long> sizes = diff.sizes(written.stream().map(entry -> requireNonNull(entry.after())));
        List<DiffEntry> large = written.stream()
                .filter(entry ->
                        sizes.getOrDefault(requireNonNull(entry.after()).id(), 0L) >= LARGE_BYTES)
                .toList();
        List<GitDiff.LineCount> counts = diff.lineCounts(large);
        return IntStream.range(0, large.size())
                .filter(i -> counts.get(i).binary())
                .mapToObj(large::get)
                .toList();
    }
}
