package dev.coppice.webui.view;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A loop's metric by round.
 *
 * @param best in words, with the base's value
 * @param marks the base first, once it is measured
 */
public record LoopView(String metric, boolean maximize, int round, int rounds, String best, List<Mark> marks) {
    private static final double TOP = 8;
    private static final double BOTTOM = 88;
    /** What has no value is drawn this far beyond the worse end of the scale. */
    private static final double GUTTER = 14;

    /** The base, or one experiment. {@code state} is its verdict, once it is judged. */
    public record Mark(
            int round,
            String id,
            StateBadge state,
            @Nullable Double value,
            String number,
            String note,
            String url) {

        public boolean isOnBranch() {
            return round == 0 || state == StateBadge.KEPT;
        }

        public String caption() {
            return (round == 0 ? "Base" : "Round " + round + ": " + state.label())
                    + (value == null ? "" : ", " + number);
        }
    }

    /** A piece of the line that the best value draws, in percent of the chart. */
    public record Step(String x1, String y1, String x2, String y2) {}

    private static double valueOf(Mark mark) {
        return requireNonNull(mark.value());
    }

    /** The lowest and the highest, which label the scale. */
    public List<Mark> ends() {
        List<Mark> measured =
                marks.stream().filter(mark -> mark.value() != null).toList();
        Mark lowest = Collections.min(measured, Comparator.comparingDouble(LoopView::valueOf));
        Mark highest = Collections.max(measured, Comparator.comparingDouble(LoopView::valueOf));
        return valueOf(highest) == valueOf(lowest) ? List.of(highest) : List.of(lowest, highest);
    }

    public String x(int ofRound) {
        return BoardTimeline.percent(3 + 94.0 * ofRound / Math.max(1, round));
    }

    public String y(Mark mark) {
        if (mark.value() == null) {
            return gutter();
        }
        List<Mark> ends = ends();
        double top = maximize || !hasGutter() ? TOP : TOP + GUTTER;
        double bottom = maximize && hasGutter() ? BOTTOM - GUTTER : BOTTOM;
        double low = valueOf(ends.get(0));
        double share = ends.size() == 1 ? 0.5 : (valueOf(mark) - low) / (valueOf(ends.get(1)) - low);
        return BoardTimeline.percent(bottom - (bottom - top) * share);
    }

    public boolean hasGutter() {
        return marks.stream().anyMatch(mark -> mark.value() == null);
    }

    public String gutter() {
        return BoardTimeline.percent(maximize ? BOTTOM : TOP);
    }

    public List<Step> steps() {
        List<Mark> kept = marks.stream().filter(Mark::isOnBranch).toList();
        List<Step> steps = new ArrayList<>();
        for (int index = 0; index < kept.size(); index++) {
            Mark from = kept.get(index);
            Mark to = kept.get(Math.min(index + 1, kept.size() - 1));
            String end = x(index + 1 < kept.size() ? to.round() : round);
            steps.add(new Step(x(from.round()), y(from), end, y(from)));
            steps.add(new Step(end, y(from), end, y(to)));
        }
        return steps;
    }

    /** The rounds that are numbered on the axis. */
    public List<Integer> ticks() {
        return IntStream.iterate(0, tick -> tick <= round, tick -> tick + round / 11 + 1)
                .boxed()
                .toList();
    }

    public List<Mark> latestFirst() {
        return marks.stream()
                .skip(1)
                .sorted(Comparator.comparingInt(mark -> -mark.round()))
                .toList();
    }
}
