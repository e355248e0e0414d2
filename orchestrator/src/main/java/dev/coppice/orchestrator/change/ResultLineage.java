package dev.coppice.orchestrator.change;

import dev.coppice.orchestrator.api.LandingJson;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is on record of how a result came about. Turns and landings may be of any task that shares work with it; git
 * tells which of them matter.
 *
 * @param base of the first task in the chain of {@code --after} that leads to the result
 * @param dirty whether that base may be a snapshot of uncommitted work
 * @param followed the results that the later tasks of that chain started from
 * @param turns oldest first, as are {@code landings}
 * @param ownLandings those of the attempt itself
 */
public record ResultLineage(
        Path repo,
        String base,
        boolean dirty,
        List<Followed> followed,
        List<TurnCommit> turns,
        List<LandingJson> landings,
        List<LandingJson> ownLandings) {

    /** A result of {@code task} that another task started from. */
    public record Followed(long task, String commit) {}

    /**
     * What one turn left.
     *
     * @param merged commits of the user's branches that it took in
     * @param handed the commit that it merged to resolve a conflict
     */
    public record TurnCommit(
            String branch,
            String commit,
            List<String> merged,
            @Nullable String handed) {}

    /** Of a result that builds on nothing but its base. */
    public static ResultLineage of(Path repo, String base, List<TurnCommit> turns) {
        return new ResultLineage(repo, base, false, List.of(), turns, List.of(), List.of());
    }
}
