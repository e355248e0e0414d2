package dev.coppice.worker.egress;

import org.jspecify.annotations.Nullable;

/**
 * What a request to the model was for.
 *
 * @param model empty if it named none
 * @param offersTools null if its body could not be read
 */
public record RequestedModelAndTools(String model, @Nullable Boolean offersTools) {}
