package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.worker.git.snapshot.AttemptBranch;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A branch that Coppice saved an attempt's work on.
 *
 * @param hasUsersCommits also when a later turn has built on them
 */
record AttemptBranchState(String name, String tip, boolean hasUsersCommits) {

    private record Move(String commit, boolean ours) {}

    /** A reply to an attempt whose branch is checked out goes on in {@code NAME-2}, so there can be several. Blocks. */
    static List<AttemptBranchState> of(
            RepositoryWriter repository, SavedWork work, List<ResultLineage.TurnCommit> turns) throws IOException {
        Map<String, String> saved = new LinkedHashMap<>();
        turns.forEach(turn -> saved.put(turn.branch(), turn.commit()));
        saved.put(work.branch(), work.commit());
        List<AttemptBranchState> branches = new ArrayList<>();
        for (Map.Entry<String, String> branch : saved.entrySet()) {
            read(repository, branch.getKey(), branch.getValue(), work).ifPresent(branches::add);
        }
        return branches;
    }

    private static Optional<AttemptBranchState> read(
            RepositoryWriter repository, String name, String expected, SavedWork work) throws IOException {
        Optional<String> tip = repository.tip(name);
        if (tip.isEmpty()) {
            return Optional.empty();
        }
        String saved = null;
        boolean builtOn = false;
        for (Move move : moves(repository, name)) {
            if (move.ours() && repository.git().isAncestor(move.commit(), work.commit())) {
                saved = move.commit();
            } else if (saved != null) {
                builtOn |= repository.git().isAncestor(move.commit(), work.commit())
                        && !repository.git().isAncestor(move.commit(), saved);
            }
        }
        return Optional.of(
                new AttemptBranchState(name, tip.get(), builtOn || !tip.get().equals(expected)));
    }

    /** The reflog, oldest first. */
    private static List<Move> moves(RepositoryWriter repository, String name) throws IOException {
        List<Move> moves = new ArrayList<>();
        for (String entry : repository
                .git()
                .entries("log", "-g", "-z", "--no-show-signature", "--format=%H %gs", "refs/heads/" + name, "--")) {
            String[] parts = entry.split(" ", 2);
            moves.add(0, new Move(parts[0], parts[1].startsWith(AttemptBranch.REFLOG_MESSAGE)));
        }
        return moves;
    }
}
