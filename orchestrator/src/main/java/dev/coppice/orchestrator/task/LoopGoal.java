package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a loop is after, and when it stops.
 *
 * @param total the longest that it may go on
 * @param patience how many rounds in a row may keep nothing
 * @param minGain by which a value must beat the best: an amount, or with {@code relative} a share of the best
 * @param choices who makes the attempts of each round
 */
public record LoopGoal(
        String metric,
        boolean maximize,
        int rounds,
        @Nullable Duration total,
        List<String> protect,
        @Nullable Double target,
        @Nullable Integer patience,
        BigDecimal minGain,
        boolean relative,
        int samples,
        List<ChosenAgentAndModel> choices) {
    /** Above zero if {@code value} is better. In decimals, so that 99 beats 100 by exactly 1%. */
    public BigDecimal gain(double value, double over) {
        BigDecimal rise = BigDecimal.valueOf(value).subtract(BigDecimal.valueOf(over));
        return maximize ? rise : rise.negate();
    }

    public boolean beats(double value, double best) {
        BigDecimal gain = gain(value, best);
        BigDecimal least = relative ? minGain.multiply(BigDecimal.valueOf(best).abs()) : minGain;
        return gain.signum() > 0 && gain.compareTo(least) >= 0;
    }

    public boolean isMetBy(double value) {
        return target != null && gain(value, target).signum() >= 0;
    }
}
