package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonAlias;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a task a loop of experiments against one metric. Values are as the user typed them.
 *
 * @param direction {@code minimize} or {@code maximize}
 * @param minGain a number, or a percentage such as {@code 1%}
 */
public record ImproveRequest(
        @Nullable String metric,
        @Nullable String direction,
        @Nullable Integer rounds,
        @Nullable String total,
        @Nullable List<String> protect,
        @Nullable Double target,
        @Nullable Integer patience,
        @JsonAlias("min-gain") @Nullable String minGain,
        @Nullable Integer samples) {}
