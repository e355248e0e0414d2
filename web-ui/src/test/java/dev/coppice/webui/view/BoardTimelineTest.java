package dev.coppice.webui.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BoardTimelineTest {
    @Test
    void barsShareALaneUnlessTheyOverlap() {
        BoardTimeline timeline = BoardTimeline.of(
                List.of(run("done", 50, 100), run("done", 0, 50), run("done", 25, 75)), minute(0), false);

        assertThat(timeline.bars())
                .extracting(BoardTimeline.Bar::lane, BoardTimeline.Bar::left, BoardTimeline.Bar::width)
                .containsExactly(tuple(0, 0.0, 50.0), tuple(1, 25.0, 50.0), tuple(0, 50.0, 50.0));
        assertThat(timeline.ticks()).extracting(BoardTimeline.Tick::left).containsExactly(30.0, 60.0, 90.0);
    }

    @Test
    void aLongRunIsCutAtTheEdgeAndAnInstantOneStaysVisible() {
        BoardTimeline timeline =
                BoardTimeline.of(List.of(run("done", 0, 200), run("done", 200, 200)), minute(100), false);

        assertThat(timeline.bars()).allSatisfy(bar -> {
            assertThat(bar.left()).isNotNegative();
            assertThat(bar.width()).isGreaterThan(0.5);
            assertThat(bar.left() + bar.width()).isLessThan(100.001);
        });
    }

    @Test
    void aCrowdKeepsItsHeightAndHidesNoFailure() {
        List<BoardTimeline.Run> runs = new ArrayList<>(Collections.nCopies(50, run("done", 1, 10)));
        runs.add(run("failed", 0, 10));
        BoardTimeline timeline = BoardTimeline.of(runs, minute(0), false);

        assertThat(timeline.lanes()).isEqualTo(8);
        assertThat(timeline.bars().get(50).run().state()).isEqualTo(StateBadge.FAILED);
    }

    @Test
    void theLegendCountsAnAttemptOnceByItsLatestTurn() {
        BoardTimeline.Run earlier =
                new BoardTimeline.Run("1.1", "A task", "shell", StateBadge.FAILED, false, minute(0), minute(1));
        BoardTimeline timeline = BoardTimeline.of(List.of(earlier, run("done", 18, 19)), minute(0), false);
        assertThat(timeline.bars()).hasSize(2);
        assertThat(timeline.tally()).isEqualTo(Map.of(StateBadge.DONE, 1L));
    }

    private static BoardTimeline.Run run(String state, int from, int to) {
        return new BoardTimeline.Run("1.1", "A task", "shell", StateBadge.of(state), true, minute(from), minute(to));
    }

    private static Instant minute(int number) {
        return Instant.ofEpochSecond(number * 60L);
    }
}
