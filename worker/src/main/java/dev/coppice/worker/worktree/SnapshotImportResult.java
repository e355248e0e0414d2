package dev.coppice.worker.worktree;

import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a turn's snapshot brought into the user's repository. Its texts are not masked.
 *
 * @param work null if the attempt has changed nothing
 * @param aside commits that the branch does not reach, such as stashes
 * @param conflicts files that hold an unresolved conflict
 * @param unapplied files that the remaining commits of an unfinished rebase or the like change
 * @param withheld changed files that the branch lacks, because only the user's git filter may store them
 */
public record SnapshotImportResult(
        @Nullable SavedWork work,
        List<String> aside,
        List<String> warnings,
        List<String> conflicts,
        List<String> unapplied,
        List<String> withheld) {
    private static final SnapshotImportResult NONE =
            new SnapshotImportResult(null, List.of(), List.of(), List.of(), List.of(), List.of());

    /** All empty if the turn has saved nothing. */
    public static SnapshotImportResult read(Path file) throws IOException {
        return Journal.read(file, SnapshotImportResult.class).orElse(NONE);
    }

    /** Names the files that hold a conflict, or lack the rest of a rebase or the like. */
    public Optional<String> describeConflicts(ResultMasker masker) {
        List<String> found = new ArrayList<>();
        if (!conflicts.isEmpty()) {
            found.add("a conflict is still unresolved in " + TerminalText.firstFew(masker.lines(conflicts)));
        }
        if (!unapplied.isEmpty()) {
            found.add("git stopped with commits still to apply, which change "
                    + TerminalText.firstFew(masker.lines(unapplied)));
        }
        return found.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", found));
    }
}
