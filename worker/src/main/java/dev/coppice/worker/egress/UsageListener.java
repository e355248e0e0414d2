package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelUsage;

/** Is told what a model's answers report of their own use. */
public interface UsageListener {
    /** An increment. It is below zero when a stream says only at its end that input which was already counted came from a cache. */
    void used(ModelUsage added);

    void priceUnknown(String model);
}
