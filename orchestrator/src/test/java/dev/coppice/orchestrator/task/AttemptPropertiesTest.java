package dev.coppice.orchestrator.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnResult;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Any run of events, legal or not, keeps an attempt to the transitions and facts below. */
class AttemptPropertiesTest {
    private static final Instant NOW = Instant.parse("2026-01-05T18:00:00Z");
    private static final Attempt FIRST =
            Attempt.queued(new AttemptId(1, 1), ChosenAgentAndModel.of("shell", null, null), false);

    enum Event {
        START(StateName.QUEUED),
        ENTER(StateName.RUNNING),
        AWAIT(StateName.QUEUED, StateName.RUNNING, StateName.WAITING),
        WAKE(StateName.WAITING),
        CANCEL(StateName.QUEUED, StateName.RUNNING, StateName.WAITING),
        FINISH(StateName.RUNNING),
        FAIL_LATE_CHECK(StateName.DONE),
        DELIVER_LATE(StateName.INTERRUPTED),
        REPLY(Stream.of(StateName.values()).filter(StateName::ended).toArray(StateName[]::new));

        private final String from;

        Event(StateName... from) {
            this.from = Arrays.toString(from);
        }

        boolean isLegalIn(StateName state) {
            return from.matches(".*\\b" + state + "\\b.*");
        }
    }

    record Step(Event event, Ending ending) {}

    @Provide
    Arbitrary<Step> steps() {
        return Combinators.combine(Arbitraries.of(Event.class), Arbitraries.of(Ending.class))
                .as(Step::new);
    }

    @Property(seed = "1", tries = 500)
    void onlyLegalEventsChangeItAndEachKeepsItsFacts(
            @ForAll @Size(max = 150) List<@From("steps") Step> steps, @ForAll @IntRange(max = 2) int repairs) {
        Attempt attempt = FIRST;
        for (Step step : steps) {
            Attempt before = attempt;
            if (step.event().isLegalIn(before.state().name())) {
                attempt = apply(step, before, repairs);
                checkFacts(attempt, repairs);
                checkChange(before, step.event(), attempt);
            } else {
                assertThatThrownBy(() -> apply(step, before, repairs)).isInstanceOf(IllegalStateException.class);
            }
        }
    }

    @Property(seed = "1", tries = 500)
    void aCancelledAttemptEndsWithItsTurn(
            @ForAll @Size(max = 60) List<@From("steps") Step> steps, @ForAll Ending ending) {
        Attempt attempt = FIRST;
        for (Step step : steps) {
            attempt = step.event().isLegalIn(attempt.state().name()) ? apply(step, attempt, 2) : attempt;
        }
        for (Event event : List.of(Event.CANCEL, Event.START, Event.FINISH)) {
            attempt = event.isLegalIn(attempt.state().name()) ? apply(new Step(event, ending), attempt, 2) : attempt;
        }

        assertThat(attempt.state().ended()).isTrue();
    }

    private static void checkFacts(Attempt attempt, int repairs) {
        assertThat(attempt.turn().endedAt() != null).isEqualTo(attempt.state().ended());
        assertThat(attempt.sinceUser().stream()
                        .filter(turn -> turn.instruction().kind() == TurnKind.REPAIR)
                        .count())
                .isLessThanOrEqualTo(repairs);
        if (attempt.state().ended()) {
            assertThat(attempt.launched()).isFalse();
        } else if (attempt.is(StateName.RUNNING)) {
            assertThat(attempt.launched()).isTrue();
        }
    }

    private static void checkChange(Attempt before, Event event, Attempt after) {
        boolean anotherTurn =
                event == Event.REPLY || (event == Event.FINISH && !after.state().ended());
        boolean withdrawn = event == Event.CANCEL
                && !before.launched()
                && before.turn().instruction().kind() == TurnKind.REPLY;
        assertThat(after.turn().number())
                .isEqualTo(before.turn().number() + (anotherTurn ? 1 : withdrawn ? -1 : 0))
                .isEqualTo(after.turns().size());
        assertThat(after.turns()).containsAll(before.earlierTurns());
        assertThat(after.earlierTurns()).allMatch(turn -> turn.state().ended());
        assertThat(after.findings().warnings()).containsAll(before.findings().warnings());
        if (before.state().ended()) {
            assertThat(after.state().ended()).isEqualTo(event != Event.REPLY);
        } else if (before.launched() && event != Event.FINISH) {
            // Only the worker's result ends a turn that has a sandbox, since its work must be saved.
            assertThat(after.state().ended()).isFalse();
            assertThat(after.launched()).isTrue();
        }
    }

    private static Attempt apply(Step step, Attempt attempt, int repairs) {
        TurnResult result = TurnResult.of(step.ending(), "why")
                .with(Findings.NONE.withWarnings(
                        List.of("turn " + attempt.turn().number())));
        return switch (step.event()) {
            case START -> AttemptTransitions.start(attempt, "boot");
            case ENTER -> AttemptTransitions.enter(attempt, Phase.CHECK, NOW, NOW);
            case AWAIT ->
                AttemptTransitions.await(attempt, new WaitCause.UsageLimit("why", NOW), attempt.launched(), NOW);
            case WAKE -> AttemptTransitions.wake(attempt);
            case CANCEL -> AttemptTransitions.cancel(attempt, "why", NOW);
            case FINISH ->
                AttemptTransitions.finish(
                        attempt,
                        result,
                        repairs,
                        step.ending() == Ending.LIMITED || step.ending() == Ending.OUTAGE
                                ? new WaitCause.UsageLimit("why", NOW)
                                : null,
                        NOW);
            case FAIL_LATE_CHECK -> AttemptTransitions.checked(attempt, new CheckResult(false, 1, ""), "why");
            case DELIVER_LATE -> AttemptTransitions.deliveredLate(attempt, result);
            case REPLY -> AttemptTransitions.reply(attempt, TurnKind.REPLY, "more", null);
        };
    }
}
