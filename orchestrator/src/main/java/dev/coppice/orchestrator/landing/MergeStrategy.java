package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.LowerCaseEnum;
import dev.coppice.orchestrator.error.Refusal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a result joins its target. */
enum MergeStrategy implements LowerCaseEnum {
    MERGE,
    SQUASH,
    REBASE;

    static MergeStrategy parse(@Nullable String name) {
        return Arrays.stream(values())
                .filter(strategy -> strategy.name().equalsIgnoreCase(requireNonNullElse(name, "merge")))
                .findFirst()
                .orElseThrow(() -> Refusal.badInput("there is no such strategy; use merge, squash or rebase"));
    }
}
