package dev.coppice.orchestrator.api;

import org.jspecify.annotations.Nullable;

/** How a test message fared on one channel, which is named as in {@link DeliveryFailureJson}. */
public record ChannelTestJson(
        String channel, boolean delivered, @Nullable String error) {}
