package dev.coppice.worker.egress;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway and proxy saw of one turn, as it is journalled.
 *
 * @param unpriced the models whose price is not known
 */
public record RecordedTraffic(
        List<String> reached,
        List<String> refused,
        List<String> refusedRoutes,
        ModelUsage spent,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> unpriced,
        @Nullable Verdict stop,
        ModelFaultTracker.@Nullable Faults faults) {
    static final RecordedTraffic NONE = new RecordedTraffic(
            List.of(), List.of(), List.of(), ModelUsage.NOTHING, List.of(), null, ModelFaultTracker.Faults.NONE);

    public ModelFaultTracker.Faults knownFaults() {
        return requireNonNullElse(faults, ModelFaultTracker.Faults.NONE);
    }

    public List<String> warnings() {
        return unpriced.stream()
                .map(
                        model -> "the list prices of " + ListPrices.KNOWN.date() + " lack "
                                + (model.isEmpty() ? "the model" : model)
                                + ", so its cost is an estimate at the provider's dearest rates; add it under `prices` in config.yaml")
                .toList();
    }
}
