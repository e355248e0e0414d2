package dev.coppice.orchestrator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/landings}.
 *
 * @param ids attempts, or tasks, each of which stands for its top-ranked attempt
 */
public record LandingsRequest(
        @Nullable List<String> ids, @Nullable AcceptRequest options) {}
