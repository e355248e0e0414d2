package dev.coppice.orchestrator.format;

import java.math.BigDecimal;
import java.util.List;

/** The median, in decimal arithmetic, so that it prints without binary noise. */
public final class Median {
    private Median() {}

    /** Of at least one value. */
    public static double of(List<Double> samples) {
        List<Double> sorted = samples.stream().sorted().toList();
        BigDecimal low = BigDecimal.valueOf(sorted.get((sorted.size() - 1) / 2));
        return low.add(BigDecimal.valueOf(sorted.get(sorted.size() / 2)))
                .multiply(new BigDecimal("0.5"))
                .doubleValue();
    }
}
