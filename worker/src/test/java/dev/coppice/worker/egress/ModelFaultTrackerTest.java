package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.StreamFormat;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ModelFaultTrackerTest {
    private static final RequestedModelAndTools MAIN = new RequestedModelAndTools("large", true);
    private static final RequestedModelAndTools TITLE = new RequestedModelAndTools("large", false);
    private static final RequestedModelAndTools SUBAGENT = new RequestedModelAndTools("small", true);

    private final ModelFaultTracker tracker = trackerOf(StreamFormat.CLAUDE);

    private static ModelFaultTracker trackerOf(StreamFormat format) {
        return new ModelFaultTracker(
                new AgentSpec("agent", List.of(), format, Map.of(), Map.of(), List.of(), null, null, null, null),
                ModelFaultTracker.Faults.NONE);
    }

    private static Instant at(int second) {
        return Instant.ofEpochSecond(second);
    }

    private String fail(RequestedModelAndTools call, ModelFault.Kind kind, int second) {
        return tracker.failed(call, new ModelFault(kind, "why", at(second), null), at(second))
                .getClass()
                .getSimpleName();
    }

    @Test
    void aBlipIsLeftToTheAgentAndAnOutageStopsIt() {
        assertThat(IntStream.of(0, 1, 2, 4).mapToObj(second -> fail(MAIN, ModelFault.Kind.OUTAGE, second)))
                .containsOnly("PassOn");
        tracker.answered(MAIN);
        assertThat(IntStream.of(100, 111, 112).mapToObj(second -> fail(MAIN, ModelFault.Kind.OUTAGE, second)))
                .containsExactly("PassOn", "PassOn", "Stop");

        assertThat(tracker.current().lostBy(at(200))).hasSeconds(16);
    }

    @ParameterizedTest
    @EnumSource(ModelFault.Kind.class)
    void noSideCallStopsTheAgent(ModelFault.Kind kind) {
        assertThat(fail(TITLE, kind, 0)).isEqualTo("PassOn");
        tracker.answered(MAIN);

        assertThat(List.of(fail(TITLE, kind, 1), fail(SUBAGENT, kind, 100), fail(SUBAGENT, kind, 1000)))
                .containsExactly("PassOn", "PassOn", "EndRetries");
        assertThat(tracker.current().main()).isNull();
    }

    @Test
    void anAgentMayTurnToAnotherModel() {
        assertThat(fail(MAIN, ModelFault.Kind.MODEL, 0)).isEqualTo("PassOn");
        assertThat(tracker.answered(TITLE)).isFalse();
        assertThat(tracker.current().main().ending()).isEqualTo(Ending.MODEL_REFUSED);

        assertThat(tracker.answered(SUBAGENT)).isTrue();
        assertThat(tracker.current().main()).isNull();
    }

    @Test
    void anAgentOfTheUsersOwnNeedsNoTools() {
        assertThat(trackerOf(StreamFormat.TEXT).failed(TITLE, ModelFault.of(ModelFault.Kind.KEY, "why"), Instant.now()))
                .isInstanceOf(ModelFaultTracker.Reaction.Stop.class);
    }

    @Test
    void anAbsenceExplainsOnlyARunThatEndedInIt() {
        tracker.absent(at(10), at(1000));

        assertThat(tracker.current().lostBy(at(40))).hasSeconds(30);
        assertThat(tracker.current().causeOfFailure(at(40), false).orElseThrow().reason())
                .contains("server was not running");
        assertThat(tracker.current().causeOfFailure(at(1015), true)).isEmpty();
    }

    @Test
    void aSideCallExplainsOnlyAFailureThatTheAgentBlamesOnTheModel() {
        tracker.answered(MAIN);
        fail(TITLE, ModelFault.Kind.MODEL, 0);

        assertThat(tracker.current().causeOfFailure(at(1), false)).isEmpty();
        assertThat(tracker.current().causeOfFailure(at(1), true).orElseThrow().ending())
                .isEqualTo(Ending.FAILED);
    }
}
