package dev.coppice.worker.spec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An attempt's branch in the user's repository, and its size against the base.
 *
 * @param leakedSecrets names of the secrets whose values are in its commits
 */
public record Work(String branch, String commit, int files, long added, long deleted, List<String> leakedSecrets) {

    /** A secret that an earlier turn committed stays in the branch's history. */
    Work after(@Nullable Work earlier) {
        return earlier == null
                ? this
                : new Work(branch, commit, files, added, deleted, Findings.union(earlier.leakedSecrets, leakedSecrets));
    }
}
