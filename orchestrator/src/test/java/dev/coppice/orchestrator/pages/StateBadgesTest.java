package dev.coppice.orchestrator.pages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.ExperimentVerdict;
import dev.coppice.orchestrator.api.LowerCaseEnum;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.WorkerState;
import dev.coppice.webui.view.StateBadge;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StateBadgesTest {
    @Test
    void everyStateHasABadge() {
        Stream<LowerCaseEnum> states = Stream.<LowerCaseEnum[]>of(
                        StateName.values(), ReviewState.values(), WorkerState.values(), ExperimentVerdict.values())
                .flatMap(Stream::of);
        assertThat(states)
                .allSatisfy(
                        state -> assertThat(StateBadge.of(state.label()).key()).isEqualTo(state.label()));
    }

    @Test
    void onlyAKeptExperimentIsGreen() {
        Stream<String> standings = Stream.of(
                        ExperimentVerdict.KEPT,
                        ExperimentVerdict.REJECTED,
                        ExperimentVerdict.FAILED,
                        ExperimentVerdict.ROLLED_BACK,
                        null)
                .flatMap(verdict ->
                        Stream.of(true, false).map(ended -> ExperimentVerdict.standing(verdict, StateName.DONE, ended)))
                .distinct();
        assertThat(standings.map(StateBadge::of))
                .hasSize(6)
                .filteredOn(badge -> badge.tone().equals("good"))
                .containsExactly(StateBadge.KEPT);
    }
}
