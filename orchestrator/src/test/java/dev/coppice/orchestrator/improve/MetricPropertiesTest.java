package dev.coppice.orchestrator.improve;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class MetricPropertiesTest {
    @Property(seed = "1", tries = 300)
    void theLastNumberIsReadInAnyUsualForm(@ForAll double value, @ForAll int whole) {
        assertThat(Metric.in("run 3 of 7\ntook " + value + " ms\n")).contains(value + 0.0);
        assertThat(Metric.in(String.format(Locale.ROOT, "1.5 then size=%,d", whole)))
                .contains((double) whole);
    }
}
