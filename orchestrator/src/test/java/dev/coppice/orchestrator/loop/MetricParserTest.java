package dev.coppice.orchestrator.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.format.Median;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run 3 of 5: 12.5 ms      | 12.5
            loss=-0.25               | -0.25
            took 1.5e-3s.            | 0.0015
            1,234,567 ops            | 1234567
            3,14,15                  | 15
            range 10-20              | 20
            score: 42.               | 42
            share .5                 | 0.5
            was nan, is 7 (info)     | 7
            no digits                |
            step 9 loss NaN          |
            step 9 loss -inf         |
            1e999                    |
            """)
    void takesTheLastNumber(String output, Double value) {
        assertThat(MetricParser.in(output)).isEqualTo(Optional.ofNullable(value));
    }

    @Test
    void theMedianIgnoresAnOutlier() {
        assertThat(Median.of(List.of(900.0, 1.0, 2.0))).isEqualTo(2.0);
        assertThat(Median.of(List.of(0.1, 0.2))).isEqualTo(0.15);
    }
}
