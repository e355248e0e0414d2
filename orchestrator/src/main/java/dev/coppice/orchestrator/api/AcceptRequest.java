package dev.coppice.orchestrator.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/tasks/ID/accept}.
 *
 * @param strategy {@code merge} (the default), {@code squash} or {@code rebase}
 * @param into the target branch; by default the attempt's {@code target}
 * @param commit lands it only if its branch is at this commit
 * @param from lands it only if the target would gain the change from this commit on
 * @param skipCheck lands it without running the check on the merged result
 * @param pr pushes the branch and opens a pull request instead
 */
public record AcceptRequest(
        @Nullable String strategy,
        @Nullable String into,
        @Nullable String commit,
        @Nullable String from,
        boolean skipCheck,
        boolean pr,
        @Nullable Map<String, String> environment) {}
