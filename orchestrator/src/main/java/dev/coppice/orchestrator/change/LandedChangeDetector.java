package dev.coppice.orchestrator.change;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What became of a change on one of the user's branches since the work's root, judged by its files. Blocks. */
record LandedChangeDetector(ScratchMerger merger, String root, String tip) {

    /** Each costs a merge. */
    private static final int MOST_COMMITS = 8;

    private static final int MOST_PATHS = 200;
    private static final String AUTHOR = "%at %ae";

    private record Commit(String id, String author) {}

    /**
     * Whether the branch has the difference between two commits, or got all of it at some time after {@code earlier} and has
     * only edited it since.
     */
    boolean containsOrContained(String from, String to, List<String> earlier) throws IOException {
        if (contains(tip, from, to)) {
            return true;
        }
        List<Commit> commits = commitsChangingSameFiles(
                from, to, earlier.stream().map(commit -> "^" + commit).toArray(String[]::new));
        if (commits.size() < 2 || contains(tip, to, from)) {
            return false;
        }
        for (Commit commit : commits.stream().limit(MOST_COMMITS).toList()) {
            if (contains(commit.id(), from, to)) {
                return true;
            }
        }
        return false;
    }

    /**
     * The commit that holds a landing: its last one, or what an amend, a rebase or a cherry-pick has made of that. Those
     * keep a commit's author and date, which commits of the same second share, so the files must agree too.
     *
     * @param all the landings on record, whose own commits are no copies
     */
    Optional<String> commitOf(LandingJson landing, List<LandingJson> all) throws IOException {
        HostGit git = merger.git();
        if (git.isAncestor(landing.landedAs(), tip)) {
            return Optional.of(landing.landedAs());
        } else if (git.ask("rev-list", "--no-walk", landing.from(), landing.commit(), landing.landedAs())
                .isEmpty()) {
            return Optional.empty();
        }
        // A rebase drops a merge commit, and copies the commits that it merged.
        boolean merge = git.ask("rev-parse", "-q", "--verify", landing.landedAs() + "^2")
                .isPresent();
        String last = merge ? landing.commit() : landing.landedAs();
        String author = git.run("rev-list", "-1", "--no-commit-header", "--format=" + AUTHOR, last);
        for (Commit copy : commitsChangingSameFiles(last + "^", last, "^" + landing.landedAs())) {
            if (copy.author().equals(author)
                    && all.stream().noneMatch(other -> other.landedAs().equals(copy.id()))
                    && repeatsAnyFileChange(copy.id(), last)
                    && ("squash".equals(landing.strategy())
                            || contains(copy.id() + "^", landing.from(), landing.commit() + "^"))) {
                return Optional.of(copy.id());
            }
        }
        return Optional.empty();
    }

    private boolean repeatsAnyFileChange(String copy, String original) throws IOException {
        return merger.git().ask("rev-parse", "-q", "--verify", copy + "^").isPresent()
                && !filesWithoutChange(copy, original).containsAll(filesWithoutChange(copy + "^", original));
    }

    /** The files in which a commit lacks the change that {@code original} made. */
    private Set<String> filesWithoutChange(String commit, String original) throws IOException {
        ScratchMerger.Merged applied = merger.apply(original + "^", original, commit);
        Set<String> files = new HashSet<>(merger.changedFiles(commit, applied.tree()));
        files.addAll(applied.conflicts());
        return files;
    }

    /**
     * The {@code git revert} that took the difference between two commits off the branch, unless another has put it back.
     * An ordinary edit that happens to undo it does not count.
     */
    Optional<String> revertOf(String from, String to) throws IOException {
        Optional<String> found = Optional.empty();
        for (Commit commit : commitsChangingSameFiles(from, to, "--grep=^This reverts commit ")) {
            boolean gone = contains(commit.id(), to, from);
            if (gone != contains(commit.id() + "^", to, from)) {
                found = gone ? Optional.of(commit.id()) : Optional.empty();
            }
        }
        return found;
    }

    private boolean contains(String commit, String from, String to) throws IOException {
        return merger.changesNothing(merger.apply(from, to, commit), commit);
    }

    /** Its commits that change any of the same files, oldest first. */
    private List<Commit> commitsChangingSameFiles(String from, String to, String... options) throws IOException {
        if (tip.equals(root)) {
            return List.of();
        }
        List<String> files = merger.changedFiles(from, to);
        List<String> arguments = new ArrayList<>(List.of(
                "--literal-pathspecs",
                "rev-list",
                "--reverse",
                "--full-history",
                "--no-merges",
                "--no-commit-header",
                "--format=%H " + AUTHOR));
        arguments.addAll(List.of(options));
        arguments.addAll(List.of(tip, "^" + root, "--"));
        files.stream().limit(MOST_PATHS).forEach(arguments::add);
        Stream<String> lines = files.isEmpty()
                ? Stream.empty()
                : merger.git().run(arguments.toArray(String[]::new)).lines();
        return lines.map(line -> line.split(" ", 2))
                .map(words -> new Commit(words[0], words[1]))
                .toList();
    }
}
