package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.ReviewJson;
import org.jspecify.annotations.Nullable;

/** How an accept ended, with the landing if it changed its target. */
record Outcome(ReviewJson review, @Nullable LandingJson landing) {

    static Outcome of(ReviewJson review) {
        return new Outcome(review, null);
    }
}
