package dev.coppice.e2e.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/** What one side measured, round by round. */
record Samples(List<Double> values) {
    /** Runs every side once a round, and lets each go first in turn. {@code --rounds} overrides the count. */
    static List<Samples> byTurns(int usualRounds, DoubleSupplier... sides) {
        List<Samples> all =
                Stream.of(sides).map(side -> new Samples(new ArrayList<>())).toList();
        for (int round = 0; round < rounds(usualRounds); round++) {
            for (int turn = 0; turn < sides.length; turn++) {
                int side = (round + turn) % sides.length;
                all.get(side).values().add(sides[side].getAsDouble());
            }
        }
        return all;
    }

    static int rounds(int usual) {
        return Integer.getInteger("benchmark.rounds", usual);
    }

    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The median, with the least and the most. */
    String describe(String unit) {
        String median = number(median()) + " " + unit;
        return values.size() == 1
                ? median
                : "%s (%s to %s)".formatted(median, number(Collections.min(values)), number(Collections.max(values)));
    }

    static String number(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 50 ? "%.1f" : "%,.0f", value);
    }
}
