package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.option.DeclaresOption;
import dev.coppice.orchestrator.config.rule.MustParseAs;
import dev.coppice.orchestrator.config.rule.Positive;
import dev.coppice.orchestrator.config.rule.Range;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a task a loop of experiments against one metric. Values are as the user typed them. */
public record ImproveRequest(
        @DeclaresOption(
                flag = "--metric",
                value = "CMD",
                order = 10,
                description = "A command; the last number that it prints is the value.",
                label = "Metric",
                example = "sh bench/run.sh")
        @Nullable
        String metric,

        @JsonPropertyDescription("Which way is better.") @MustParseAs(Direction.class) @Nullable
        String direction,

        @DeclaresOption(
                flag = "--rounds",
                value = "N",
                order = 13,
                description = "The most rounds (default: 20).",
                label = "Rounds",
                example = "20")
        @Range(min = 1, max = ImproveRequest.MOST_EXPERIMENTS)
        @Nullable
        Integer rounds,

        @DeclaresOption(
                flag = "--total",
                value = "TIME",
                order = 14,
                description = "The time limit of the whole loop.",
                label = "Total time",
                example = "8h")
        @MustParseAs(Duration.class)
        @Positive
        @Nullable
        String total,

        @DeclaresOption(
                flag = "--protect",
                value = "GLOB",
                order = 15,
                description = "Reject an attempt that changes these files.",
                label = "Protected paths",
                example = "bench tests/**")
        @Nullable
        List<String> protect,

        @DeclaresOption(
                flag = "--target",
                value = "X",
                order = 16,
                description = "Stop at this value.",
                label = "Target")
        @Nullable
        Double target,

        @DeclaresOption(
                flag = "--patience",
                value = "N",
                order = 17,
                description = "Stop after this many rounds in a row without a gain.",
                label = "Patience",
                example = "5")
        @Range(min = 1, max = ImproveRequest.MOST_EXPERIMENTS)
        @Nullable
        Integer patience,

        @DeclaresOption(
                flag = "--min-gain",
                value = "GAIN",
                order = 18,
                description = "Keep only what is better by this much, such as 1% or 0.5.",
                label = "Minimum gain",
                example = "1%")
        @JsonAlias("min-gain")
        @Nullable
        String minGain,

        @DeclaresOption(
                flag = "--samples",
                value = "N",
                order = 19,
                description = "Take the median of this many measurements.",
                label = "Samples",
                example = "1")
        @Range(min = 1, max = 99)
        @Nullable
        Integer samples) {
    public static final int MOST_EXPERIMENTS = 1000;

    enum Direction {
        MINIMIZE,
        MAXIMIZE
    }
}
