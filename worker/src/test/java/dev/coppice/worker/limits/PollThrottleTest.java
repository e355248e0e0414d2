package dev.coppice.worker.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollThrottleTest {
    private static final Duration INTERVAL = Duration.ofMillis(200);

    @ParameterizedTest
    @CsvSource({"0, 200", "8, 200", "16, 400", "40, 1000", "1000, 1000"})
    void manySandboxesArePolledLessOftenUntilTheyEnd(int sandboxes, long millis) {
        PollThrottle pace = new PollThrottle();

        IntStream.range(0, sandboxes).forEach(each -> pace.beginWatch());
        assertThat(pace.stretch(INTERVAL)).hasMillis(millis);

        IntStream.range(0, sandboxes).forEach(each -> pace.endWatch());
        assertThat(pace.stretch(INTERVAL)).isEqualTo(INTERVAL);
    }
}
