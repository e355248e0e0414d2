package dev.coppice.orchestrator.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task as the API, the command line and notifications show it.
 *
 * @param base the commit that every attempt starts from
 * @param ended whether every attempt has ended
 * @param succeeded whether an attempt is {@code done} or {@code planned}
 * @param warnings what the user should know about the task, such as uncommitted changes left out of the base
 */
public record TaskJson(
        String id,
        String title,
        String prompt,
        String repo,
        String base,
        @Nullable String baseBranch,
        long budgetSeconds,
        @Nullable String setup,
        @Nullable String check,
        int repair,
        @Nullable Double maxCostUsd,
        int priority,
        @Nullable String after,
        String profile,
        String network,
        Instant createdAt,
        boolean ended,
        boolean succeeded,
        List<String> warnings,
        List<AttemptJson> attempts) {}
