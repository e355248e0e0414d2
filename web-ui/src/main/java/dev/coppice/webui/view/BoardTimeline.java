package dev.coppice.webui.view;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Turns as bars along a time axis that just holds them. Bars that do not overlap share a lane.
 *
 * @param cut whether earlier attempts were left out
 */
public record BoardTimeline(List<Bar> bars, List<Tick> ticks, int lanes, boolean cut) {
    private static final int MOST_LANES = 8;
    private static final int MOST_TICKS = 5;
    private static final double NARROWEST_PERCENT = 0.6;
    private static final Duration SHORTEST_AXIS = Duration.ofMinutes(2);
    private static final List<Integer> STEP_MINUTES = List.of(1, 2, 5, 10, 15, 30, 60, 120, 180, 360);

    /** A turn of an attempt, up to now if it has not ended. The legend counts only the {@code latest} of each. */
    public record Run(
            String id, String title, String agent, StateBadge state, boolean latest, Instant start, Instant end) {
        public String caption() {
            return id + " " + title + " · " + agent + " · " + state.label() + " · "
                    + PageFormat.duration(Duration.between(start, end));
        }
    }

    /** {@code left} and {@code width} are in percent of the axis. */
    public record Bar(Run run, int lane, double left, double width) {}

    /** A round time on the axis. */
    public record Tick(Instant time, double left) {}

    /** Nothing before {@code since} is drawn. {@code runs} must not be empty. */
    public static BoardTimeline of(List<Run> runs, Instant since, boolean cut) {
        Instant first = Collections.min(runs.stream().map(Run::start).toList());
        Instant from = Collections.max(List.of(first, since));
        Instant to = Collections.max(Stream.concat(runs.stream().map(Run::end), Stream.of(from.plus(SHORTEST_AXIS)))
                .toList());
        List<Double> laneEnds = new ArrayList<>();
        List<Bar> bars = new ArrayList<>();
        for (Run run : runs.stream().sorted(Comparator.comparing(Run::start)).toList()) {
            double left = Math.min(position(run.start(), from, to), 100 - NARROWEST_PERCENT);
            double right = Math.max(position(run.end(), from, to), left + NARROWEST_PERCENT);
            bars.add(new Bar(run, takeLane(laneEnds, left, right), left, right - left));
        }
        // Where the lanes overflow, trouble is drawn on top.
        bars.sort(Comparator.comparing(bar -> bar.run().state().isTrouble()));
        return new BoardTimeline(bars, ticks(from, to), laneEnds.size(), cut);
    }

    public static String percent(double value) {
        return String.format(Locale.ROOT, "%.2f%%", value);
    }

    public Map<StateBadge, Long> tally() {
        return bars.stream()
                .filter(bar -> bar.run().latest())
                .collect(Collectors.groupingBy(bar -> bar.run().state(), LinkedHashMap::new, Collectors.counting()));
    }

    private static int takeLane(List<Double> laneEnds, double left, double right) {
        int lane = 0;
        while (lane < laneEnds.size() && laneEnds.get(lane) > left) {
            lane++;
        }
        if (lane == MOST_LANES) {
            lane = laneEnds.indexOf(Collections.min(laneEnds));
        } else if (lane == laneEnds.size()) {
            laneEnds.add(right);
        }
        laneEnds.set(lane, Math.max(right, laneEnds.get(lane)));
        return lane;
    }

    private static List<Tick> ticks(Instant from, Instant to) {
        long minutes = Duration.between(from, to).toMinutes();
        long step = 60L
                * STEP_MINUTES.stream()
                        .filter(candidate -> minutes <= (long) candidate * MOST_TICKS)
                        .findFirst()
                        .orElse(Collections.max(STEP_MINUTES));
        return LongStream.rangeClosed(from.getEpochSecond() / step + 1, to.getEpochSecond() / step)
                .mapToObj(count -> Instant.ofEpochSecond(count * step))
                .map(time -> new Tick(time, position(time, from, to)))
                .toList();
    }

    private static double position(Instant time, Instant from, Instant to) {
        return Math.max(
                0,
                100.0
                        * Duration.between(from, time).toMillis()
                        / Duration.between(from, to).toMillis());
    }
}
