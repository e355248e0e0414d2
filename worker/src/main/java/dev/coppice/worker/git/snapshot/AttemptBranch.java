package dev.coppice.worker.git.snapshot;

import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.util.List;

/** An attempt's branch in the user's repository. */
public record AttemptBranch(SourceRepository source, RepositorySpec spec) {
    /** Tells Coppice's own moves in the branch's reflog from the user's. */
    public static final String REFLOG_MESSAGE = "coppice: save the attempt's work";

    private static final int MOST_NAMES = 100;

    /** Moves it only from the value that it had, and under no checkout but a {@link UserWorktreeUpdater}. Else takes a new name. Returns the name. */
    String moveTo(String commit) throws IOException {
        HostGit git = source.git();
        List<String> checkedOut = source.checkedOut();
        for (int number = 1; number <= MOST_NAMES; number++) {
            String branch = number == 1 ? spec.branch() : spec.branch() + "-" + number;
            String ref = "refs/heads/" + branch;
            boolean idle = !checkedOut.contains(ref);
            boolean isNew = number == 1 && !spec.branchExists();
            if (isNew && idle && git.ask(update(ref, commit, "")).isPresent()) {
                return branch;
            }
            String current = git.ask("rev-parse", "-q", "--verify", ref).orElse("");
            if (current.equals(commit)) {
                return branch;
            }
            boolean ours = number == 1 && spec.branchExists() && current.equals(spec.start());
            boolean free = current.isEmpty()
                    && git.run("for-each-ref", "--count=1", ref + "/").isEmpty();
            if ((ours || free) && idle) {
                git.run(update(ref, commit, current));
                return branch;
            }
            if (ours && UserWorktreeUpdater.advance(git, ref, current, commit)) {
                return branch;
            }
        }
        throw new IOException("no free branch name like " + spec.branch() + "; delete some of them");
    }

    private static String[] update(String ref, String commit, String from) {
        return new String[] {"update-ref", "--no-deref", "-m", REFLOG_MESSAGE, ref, commit, from};
    }
}
