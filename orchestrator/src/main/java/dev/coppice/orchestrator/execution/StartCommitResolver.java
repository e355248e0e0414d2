package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.util.Optional;

/** Fixes the commit that a turn starts from. Blocks. */
public record StartCommitResolver(TaskRefs refs, UserEnvironment user) {
    /** A later turn builds on the branch as it is now, with whatever the user has committed there. */
    public Assignment pin(Assignment assignment) throws IOException {
        RepositorySpec repository = assignment.repository();
        Optional<String> tip = repository.branchExists()
                ? HostGit.in(repository.root(), user.variables())
                        .ask("rev-parse", "-q", "--verify", "refs/heads/" + repository.branch())
                : Optional.empty();
        String start = tip.orElse(repository.start());
        refs.pin(repository.root(), start);
        return assignment.startingAt(start);
    }
}
