package dev.coppice.webui.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopViewTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRoundWithoutAValueIsDrawnBeyondTheWorst(boolean maximize) {
        LoopView.Mark low = new LoopView.Mark(0, "", StateBadge.BASE, 1.0, "1", "", "");
        LoopView.Mark high = new LoopView.Mark(1, "1.2", StateBadge.KEPT, 2.0, "2", "", "");
        LoopView.Mark none = new LoopView.Mark(2, "1.3", StateBadge.FAILED, null, "", "", "");
        LoopView loop = new LoopView("metric", maximize, 2, 2, "", List.of(low, high, none));

        assertThat((maximize ? Stream.of(high, low, none) : Stream.of(none, high, low))
                        .map(mark -> Double.valueOf(loop.y(mark).replace("%", ""))))
                .as("from the top down")
                .isSorted()
                .doesNotHaveDuplicates();
    }
}
