package dev.coppice.orchestrator.review;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.ComparisonJson.Clash;
import dev.coppice.orchestrator.api.ComparisonJson.Entry;
import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.api.ComparisonJson.Merge;
import dev.coppice.orchestrator.api.ComparisonJson.Names;
import dev.coppice.orchestrator.api.ComparisonJson.Row;
import dev.coppice.orchestrator.api.MergeState;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRankingJson;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.UnresolvedConflicts;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.DiffSize;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one comparison. A part that fails leaves a note, and the rest goes on. */
final class ComparisonBuilder {
    static final int MOST_OTHER_RESULTS = 50;
    static final int MOST_PAIRS = 60;

    private final TaskJson task;
    private final Path repo;
    private final HostGit git;
    private final AttemptChangeCache previews;
    private final ResultPairConflictFinder merges;
    private final DiffReader diffs;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, String> branches = new HashMap<>();
    private final Map<String, Change> changes = new HashMap<>();
    private final FileMatrix matrix = new FileMatrix();
    private int pairs;

    private record OtherResult(TaskJson task, AttemptJson attempt) {}

    ComparisonBuilder(
            TaskJson task,
            Map<String, String> environment,
            AttemptChangeCache previews,
            ResultPairConflictFinder merges,
            DiffReader diffs) {
        this.task = task;
        this.repo = Path.of(task.repo());
        this.git = RepositoryPresenceCheck.at(repo, environment).git();
        this.previews = previews;
        this.merges = merges;
        this.diffs = diffs;
    }

    ComparisonJson build(List<TaskJson> unreviewed) {
        try {
            readBranches();
            Ranking ranked = rank(attempt -> new RankCandidate(attempt, merge(attempt), edits(attempt)));
            List<OtherResult> others = others(unreviewed);
            List<Entry> entries = new ArrayList<>();
            for (RankCandidate candidate : ranked.ordered()) {
                entries.add(detailedEntry(ranked, entries.size(), isOpen(candidate) ? others : List.of()));
            }
            return json(ranked, entries, orNote("The files could not be listed", matrix::rows, List.of()));
        } catch (IOException | Refusal e) {
            notes.add(repo + " cannot be read as a git repository. Put it back to see files, flags and conflicts.");
            return withoutRepository();
        }
    }

    private ComparisonJson withoutRepository() {
        Ranking ranked = rank(attempt -> new RankCandidate(
                attempt, hasChanges(attempt) ? Merge.of(MergeState.UNKNOWN) : null, DiffRankInputs.UNKNOWN));
        List<Entry> entries = new ArrayList<>();
        while (entries.size() < ranked.ordered().size()) {
            entries.add(entry(ranked, entries.size(), null, List.of(), List.of()));
        }
        return json(ranked, entries, List.of());
    }

    private Ranking rank(Function<AttemptJson, RankCandidate> read) {
        return new Ranking(
                task.results().stream().map(read).toList(),
                reviewer().map(TaskRankingJson.Reviewer::choice).orElse(null));
    }

    private Optional<TaskRankingJson.Reviewer> reviewer() {
        return Optional.ofNullable(task.rank()).map(TaskRankingJson::reviewer);
    }

    /** Of the change that {@link #merge} found. */
    private DiffRankInputs edits(AttemptJson attempt) {
        Change change = changes.get(attempt.id());
        return change == null
                ? DiffRankInputs.UNKNOWN
                : orNote(
                        "The files of " + attempt.id() + " could not be read",
                        () -> diffs.changedFiles(new CommitRange(repo, change.shownFrom(), change.commit()))
                                .edits(),
                        DiffRankInputs.UNKNOWN);
    }

    private ComparisonJson json(Ranking ranked, List<Entry> entries, List<Row> rows) {
        return new ComparisonJson(
                task.id(),
                task.title(),
                task.baseBranch(),
                new RankReasons(ranked).verdict(),
                reviewer().orElse(null),
                Ranking.RULE,
                List.copyOf(notes),
                entries,
                matrix.fileCount(),
                rows);
    }

    private void readBranches() throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads/coppice"));
        task.results().stream()
                .flatMap(attempt -> Stream.ofNullable(attempt.target()))
                .distinct()
                .forEach(target -> arguments.add("refs/heads/" + target));
        git.run(arguments.toArray(String[]::new))
                .lines()
                .map(line -> line.split(" "))
                .forEach(words -> branches.put(words[0], words[1]));
    }

    /** A turn that undoes all the work still changes a target on which that has landed. */
    private static boolean hasChanges(AttemptJson attempt) {
        AttemptJson.Diff diff = attempt.diff();
        return attempt.commit() != null
                && diff != null
                && (diff.files() > 0 || !attempt.landings().isEmpty())
                && !reviewIs(attempt, ReviewState.DISCARDED);
    }

    private static boolean reviewIs(AttemptJson attempt, ReviewState state) {
        ReviewJson review = attempt.review();
        return review != null && review.is(state);
    }

    private static boolean isOpen(RankCandidate candidate) {
        Merge merge = candidate.merge();
        return merge != null && !merge.is(MergeState.MERGED);
    }

    private @Nullable Merge merge(AttemptJson attempt) {
        if (!hasChanges(attempt)) {
            return null;
        }
        String commit = requireNonNull(attempt.commit());
        String tip = branches.get(attempt.branch());
        if (tip == null) {
            return mergeOfDeleted(attempt, commit);
        }
        if (!tip.equals(commit) && attempt.ended()) {
            notes.add("The branch of " + attempt.id()
                    + " has moved since it ended. It is shown, and lands, as it is now.");
        }
        if (!branches.containsKey(attempt.target())) {
            notes.add(
                    attempt.target() == null
                            ? "The task started from no branch, so there is no target to try a merge with."
                            : "The branch " + attempt.target() + " is gone, so no merge was tried.");
        }
        return orNote(
                "No merge of " + attempt.id() + " could be tried",
                () -> tryMerge(attempt, tip),
                Merge.of(MergeState.UNKNOWN));
    }

    private Merge tryMerge(AttemptJson attempt, String tip) throws IOException {
        Change change = previews.of(attempt, tip, branches.get(attempt.target()));
        changes.put(attempt.id(), change);
        Change.Merge merge = change.merge();
        List<String> unresolved =
                UnresolvedConflicts.at(git, requireNonNull(attempt.commit()), attempt.unresolvedConflicts(), tip);
        if (merge == null || merge.landed()) {
            return Merge.of(merge == null ? MergeState.UNKNOWN : MergeState.MERGED);
        } else if (!unresolved.isEmpty()) {
            return new Merge(MergeState.CONFLICT, Names.of(unresolved));
        }
        return new Merge(
                merge.result().clean() ? MergeState.CLEAN : MergeState.CONFLICT,
                Names.of(merge.result().conflicts()));
    }

    /** A branch that was deleted after its merge needs no note. */
    private @Nullable Merge mergeOfDeleted(AttemptJson attempt, String commit) {
        String note = "The branch of " + attempt.id() + " was deleted.";
        try {
            Merge merge = tryMerge(attempt, commit);
            if (merge.is(MergeState.MERGED)) {
                return merge;
            }
            notes.add(note + " `git branch " + attempt.branch() + " " + commit + "` brings it back.");
        } catch (IOException e) {
            notes.add(note + (attempt.landings().isEmpty() ? " Retry the attempt to make it again." : ""));
        }
        return null;
    }

    private List<OtherResult> others(List<TaskJson> unreviewed) {
        List<OtherResult> all = unreviewed.stream()
                .filter(other -> other.repo().equals(task.repo()) && !other.id().equals(task.id()))
                .flatMap(other -> other.results().stream().map(attempt -> new OtherResult(other, attempt)))
                .filter(other -> hasChanges(other.attempt())
                        && branches.containsKey(other.attempt().branch()))
                .toList();
        if (all.size() > MOST_OTHER_RESULTS) {
            notes.add("Only the newest " + MOST_OTHER_RESULTS + " other results were tried for conflicts.");
        }
        return all.stream().limit(MOST_OTHER_RESULTS).toList();
    }

    private Entry detailedEntry(Ranking ranked, int index, List<OtherResult> others) {
        RankCandidate candidate = ranked.ordered().get(index);
        AttemptJson attempt = candidate.attempt();
        Entry withoutFiles = entry(ranked, index, null, List.of(), List.of());
        Change change = changes.get(attempt.id());
        if (candidate.merge() == null || change == null) {
            return withoutFiles;
        }
        return orNote(
                "The files of " + attempt.id() + " could not be read",
                () -> {
                    ChangedFiles own = diffs.changedFiles(new CommitRange(repo, change.shownFrom(), change.commit()));
                    matrix.add(attempt.id(), own);

                    List<Clash> clashes = new ArrayList<>();
                    for (OtherResult other : others) {
                        clashes.addAll(orNote(
                                "No merge with " + other.attempt().id() + " could be tried",
                                () -> clash(attempt, own, other, changedFiles(other)),
                                List.of()));
                    }
                    return entry(ranked, index, describe(attempt, change, own), own.flags(), clashes);
                },
                withoutFiles);
    }

    private ComparisonJson.Change describe(AttemptJson attempt, Change change, ChangedFiles files) throws IOException {
        AttemptJson.Diff diff = requireNonNull(attempt.diff());
        if (!change.shownFrom().equals(task.baseOf(attempt.id()))
                || !change.commit().equals(attempt.commit())) {
            DiffSize size = files.size();
            diff = new AttemptJson.Diff(size.files(), size.added(), size.deleted());
        }
        return new ComparisonJson.Change(
                change.shownFrom(), change.commit(), diff, Names.of(change.includes()), change.partlyLanded());
    }

    private static Entry entry(
            Ranking ranked,
            int index,
            ComparisonJson.@Nullable Change change,
            List<Flag> fileFlags,
            List<Clash> clashes) {
        RankCandidate candidate = ranked.ordered().get(index);
        List<String> secrets = candidate.attempt().leakedSecrets();
        List<Flag> flags = new ArrayList<>(fileFlags);

        if (!secrets.isEmpty()) {
            flags.add(0, new Flag(Flag.SECRETS, "Secrets in the branch", Names.of(secrets)));
        }
        return new Entry(
                index + 1,
                new RankReasons(ranked).reason(index),
                candidate.attempt(),
                flags,
                candidate.merge(),
                change,
                clashes);
    }

    private List<Clash> clash(AttemptJson attempt, ChangedFiles own, OtherResult other, ChangedFiles theirs)
            throws IOException {
        Set<String> shared = own.sharedWith(theirs);
        if (shared.isEmpty()) {
            return List.of();
        }
        if (++pairs > MOST_PAIRS) {
            notes.add("Many other results touch the same files. Only " + MOST_PAIRS
                    + " pairs were tried for conflicts, the best attempts first.");
            return List.of();
        }
        // Between results of different bases, a conflict in a file that only one changed is with the target.
        List<String> conflicts =
                merges
                        .conflicts(
                                requireNonNull(attempt.commit()),
                                requireNonNull(other.attempt().commit()))
                        .stream()
                        .filter(path -> shared.contains(path)
                                || own.touches(path) == theirs.touches(path)
                                || task.base().equals(other.task().base()))
                        .toList();
        return conflicts.isEmpty()
                ? List.of()
                : List.of(new Clash(other.attempt().id(), other.task().title(), Names.of(conflicts)));
    }

    /** A first turn has merged nothing, so its diff starts at its base and git need not be asked. */
    private ChangedFiles changedFiles(OtherResult other) throws IOException {
        AttemptJson attempt = other.attempt();
        String commit = requireNonNull(attempt.commit());
        String from = attempt.turn() <= 1
                ? other.task().baseOf(attempt.id())
                : previews.of(attempt, commit, null).shownFrom();
        return diffs.changedFiles(new CommitRange(repo, from, commit));
    }

    private <T> T orNote(String failure, IoSupplier<T> part, T otherwise) {
        try {
            return part.get();
        } catch (IOException | Refusal e) {
            notes.add(failure + ": " + String.valueOf(e.getMessage()).strip());
            return otherwise;
        }
    }
}
