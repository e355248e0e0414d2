package dev.coppice.webui.view;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A row of the scoreboard. Each share reads like "3 of 4". */
public record ScoreboardRowView(
        String agent,
        int attempts,
        String passed,
        String first,
        String accepted,
        @Nullable Duration time,
        @Nullable Double costUsd) {}
