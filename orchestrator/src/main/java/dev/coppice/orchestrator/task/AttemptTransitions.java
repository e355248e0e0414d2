package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The legal changes of an attempt. Each refuses the states that it does not start from. */
public final class AttemptTransitions {
    public static final String CANCELLED_BY_USER = "cancelled by the user";

    private AttemptTransitions() {}

    /** A turn that waited for a secret after a restart keeps the launch that it had. */
    public static Attempt start(Attempt attempt, @Nullable String bootId) {
        require(attempt, StateName.QUEUED);
        Turn turn = attempt.turn();
        return with(
                attempt,
                turn.in(
                        new AttemptState.Running(Phase.PREPARE, null),
                        requireNonNullElse(turn.launch(), new Turn.Launch(bootId, null, false))));
    }

    public static Attempt enter(Attempt attempt, Phase phase, @Nullable Instant deadline, Instant now) {
        require(attempt, StateName.RUNNING);
        Turn turn = attempt.turn();
        return with(
                attempt,
                turn.in(new AttemptState.Running(phase, deadline), turn.launch())
                        .startedBy(now));
    }

    /** {@code hasSandbox} if the turn's sandbox exists, and must be collected later. */
    public static Attempt await(Attempt attempt, WaitCause cause, boolean hasSandbox, Instant now) {
        require(attempt, StateName.QUEUED, StateName.RUNNING, StateName.WAITING);
        Turn turn = attempt.turn();
        Attempt waiting = with(attempt, turn.in(new AttemptState.Waiting(cause), hasSandbox ? turn.launch() : null));
        return attempt.stopReason().map(reason -> cancel(waiting, reason, now)).orElse(waiting);
    }

    public static Attempt wake(Attempt attempt) {
        require(attempt, StateName.WAITING);
        return with(
                attempt,
                attempt.turn().in(new AttemptState.Queued(), attempt.turn().launch()));
    }

    /** For an attempt whose wait has lasted too long. */
    public static Attempt giveUp(Attempt attempt, String reason, Instant now) {
        require(attempt, StateName.QUEUED, StateName.WAITING);
        return with(
                attempt,
                attempt.turn().ended(new AttemptState.Ended(Ending.FAILED, reason, null), Duration.ZERO, null, now));
    }

    /** A turn that has a sandbox is only asked to stop, since its work must be saved. A reply or finding that never ran is withdrawn. */
    public static Attempt cancel(Attempt attempt, String reason, Instant now) {
        require(attempt, StateName.QUEUED, StateName.RUNNING, StateName.WAITING);
        Turn turn = attempt.turn();
        if (turn.launch() != null) {
            return with(
                    attempt,
                    turn.in(
                            attempt.is(StateName.WAITING) ? new AttemptState.Queued() : attempt.state(),
                            new Turn.Launch(
                                    turn.launch().bootId(), attempt.stopReason().orElse(reason), false)));
        }
        List<Turn> earlier = attempt.earlierTurns();
        if ((turn.instruction().kind().byUser() || turn.instruction().hasFindings())
                && !earlier.isEmpty()
                && earlier.get(earlier.size() - 1).state() != null) {
            return new Attempt(attempt.id(), attempt.choice(), List.copyOf(earlier));
        }
        return with(
                attempt, turn.ended(new AttemptState.Ended(Ending.CANCELLED, reason, null), Duration.ZERO, null, now));
    }

    /**
     * Ends the turn. A wait, a kept reply, a takeover, or a failed check with repairs left leads to another.
     *
     * @param wait what it must wait for to go on, if it was cut short
     */
    public static Attempt finish(
            Attempt attempt, TurnResult result, int mostRepairs, @Nullable WaitCause wait, Instant now) {
        require(attempt, StateName.RUNNING);
        Turn turn = attempt.turn().with(result.findings().after(attempt.turn().findings()));
        Verdict verdict = result.verdict();
        boolean resumes = wait != null || verdict.ending() == Ending.NOT_RESUMED;
        boolean goesOn = resumes || (verdict.ending() == Ending.CHECK_FAILED && attempt.repairs() < mostRepairs);
        AttemptState.Ended end = attempt.stopReason()
                .filter(reason -> goesOn || verdict.ending() == Ending.CANCELLED)
                .map(reason -> new AttemptState.Ended(Ending.CANCELLED, reason, result.phase()))
                .or(() -> unchangedEnding(attempt, result))
                .orElse(new AttemptState.Ended(verdict.ending(), reason(attempt, verdict), result.phase()));
        Attempt ended = with(attempt, turn.ended(end, result.agentTime(), result.stepTime(), now));
        Turn.Launch launch = attempt.turn().launch();
        if (launch != null && launch.takenOver()) {
            return keepingReply(ended, stopped -> attach(stopped, launch.bootId()));
        }
        if (turn.nextReply() != null && !resumes && attempt.stopReason().isEmpty()) {
            return reply(with(ended, ended.turn().followedBy(null)), TurnKind.REPLY, turn.nextReply(), null);
        }
        if (!goesOn || attempt.stopReason().isPresent()) {
            return ended;
        }
        return resumes
                ? keepingReply(
                        ended,
                        cut -> plus(
                                cut,
                                turn.instruction().continuedAs(TurnKind.RESUME),
                                wait == null ? new AttemptState.Queued() : new AttemptState.Waiting(wait)))
                : plus(ended, turn.instruction().continuedAs(TurnKind.REPAIR), new AttemptState.Queued());
    }

    /** A repair of a reviewer's findings can spoil work that was done, so the reason says where that is. */
    private static @Nullable String reason(Attempt attempt, Verdict verdict) {
        Optional<String> good = attempt.sinceUser().stream()
                .filter(turn -> turn.endedAs(Ending.DONE))
                .flatMap(turn -> Stream.ofNullable(turn.commit()))
                .reduce((earlier, later) -> later);
        return good.isEmpty() || verdict.reason() == null
                ? verdict.reason()
                : verdict.reason() + "; before this repair it was done, at commit "
                        + good.get().substring(0, Math.min(12, good.get().length()));
    }

    /** A reply that changes nothing and passes no check cannot make unfinished work {@code done}. */
    private static Optional<AttemptState.Ended> unchangedEnding(Attempt attempt, TurnResult result) {
        SavedWork work = result.findings().work();
        if (result.verdict().ending() != Ending.DONE || result.findings().check() != null || work == null) {
            return Optional.empty();
        }
        // A turn that failed only in saving had finished its work, and a reply can mend that without a commit.
        List<Turn> same = attempt.beforeUser().stream()
                .filter(turn -> work.commit().equals(turn.commit()))
                .filter(turn -> !(turn.state() instanceof AttemptState.Ended end && end.phase() == Phase.SNAPSHOT))
                .toList();
        if (same.stream().anyMatch(turn -> turn.state() == null || turn.endedAs(Ending.DONE))) {
            return Optional.empty();
        }
        return same.stream().findFirst().map(maker -> {
            AttemptState.Ended was = (AttemptState.Ended) requireNonNull(maker.state());
            return new AttemptState.Ended(
                    Ending.valueOf(was.name().name()),
                    "turn " + attempt.turn().number() + " changed nothing, so the work is as turn " + maker.number()
                            + " left it: " + was.reason(),
                    result.phase());
        });
    }

    /** For an experiment, whose check runs after its turn, in another sandbox. */
    public static Attempt checked(Attempt attempt, CheckResult check, @Nullable String reason) {
        require(attempt, StateName.DONE);
        Turn turn = attempt.turn();
        AttemptState next =
                check.passed() ? attempt.state() : new AttemptState.Ended(Ending.CHECK_FAILED, reason, Phase.CHECK);
        return with(
                attempt,
                turn.in(next, null).with(turn.findings().with(turn.findings().work(), check)));
    }

    /** Adds what a lost worker brought after all. The ending stays, since the user has been told of it. */
    public static Attempt deliveredLate(Attempt attempt, TurnResult result) {
        require(attempt, StateName.INTERRUPTED);
        Turn turn = attempt.turn();
        String reason = "its worker was lost, and came back later with a turn that had ended as "
                + new AttemptState.Ended(result.verdict().ending(), null, null).name();
        return with(
                attempt,
                turn.in(new AttemptState.Ended(Ending.INTERRUPTED, reason, result.phase()), null)
                        .with(result.findings().after(turn.findings())));
    }

    /** The warning goes on the latest turn that cannot be withdrawn. */
    public static Attempt warned(Attempt attempt, String warning) {
        List<Turn> turns = new ArrayList<>(attempt.turns());
        int index = Math.max(0, turns.size() - (attempt.ended() ? 1 : 2));
        turns.set(index, turns.get(index).with(turns.get(index).findings().withWarnings(List.of(warning))));
        return new Attempt(attempt.id(), attempt.choice(), List.copyOf(turns));
    }

    /** {@code merge} is a commit that the turn must merge. */
    public static Attempt reply(Attempt attempt, TurnKind kind, String text, @Nullable String merge) {
        require(attempt, Stream.of(StateName.values()).filter(StateName::ended).toArray(StateName[]::new));
        boolean planOnly = attempt.turn().instruction().planOnly() && kind != TurnKind.APPROVAL;
        return plus(attempt, new TurnInstruction(kind, text, planOnly, merge), new AttemptState.Queued());
    }

    /** The reply becomes the next turn, unless the attempt is cancelled or gives up first. */
    public static Attempt keepReply(Attempt attempt, String text) {
        require(attempt, StateName.QUEUED, StateName.RUNNING, StateName.WAITING);
        String earlier = attempt.turn().nextReply();
        return with(attempt, attempt.turn().followedBy(earlier == null ? text : earlier + "\n\n" + text));
    }

    /** Adds a turn on the user's terminal, after stopping the one that runs. It counts as launched, so it waits for no slot or hold. */
    public static Attempt attach(Attempt attempt, @Nullable String bootId) {
        if (attempt.is(StateName.RUNNING)) {
            return with(
                    attempt,
                    attempt.turn()
                            .in(
                                    attempt.state(),
                                    new Turn.Launch(
                                            requireNonNull(attempt.turn().launch())
                                                    .bootId(),
                                            "the user took over",
                                            true)));
        }
        Attempt queued = reply(attempt, TurnKind.ATTACH, "", null);
        return with(queued, queued.turn().in(queued.state(), new Turn.Launch(bootId, null, false)));
    }

    /** Hands a reviewer's findings to the agent. */
    public static Attempt repair(Attempt attempt, String findings) {
        require(attempt, StateName.DONE);
        return plus(
                attempt,
                new TurnInstruction(
                        TurnKind.REPAIR,
                        findings,
                        false,
                        attempt.turn().instruction().merge()),
                new AttemptState.Queued());
    }

    private static Attempt with(Attempt attempt, Turn latest) {
        return joined(attempt, attempt.earlierTurns(), latest);
    }

    private static Attempt plus(Attempt attempt, TurnInstruction instruction, AttemptState state) {
        return joined(attempt, attempt.turns(), Turn.of(attempt.turn().number() + 1, instruction, state));
    }

    /** A kept reply moves on to the turn that has come before it. */
    private static Attempt keepingReply(Attempt before, UnaryOperator<Attempt> addTurn) {
        Attempt after = addTurn.apply(with(before, before.turn().followedBy(null)));
        return with(after, after.turn().followedBy(before.turn().nextReply()));
    }

    private static Attempt joined(Attempt attempt, List<Turn> earlier, Turn latest) {
        return new Attempt(
                attempt.id(),
                attempt.choice(),
                Stream.concat(earlier.stream(), Stream.of(latest)).toList());
    }

    private static void require(Attempt attempt, StateName... allowed) {
        if (!List.of(allowed).contains(attempt.state().name())) {
            throw new IllegalStateException(
                    attempt.id() + " is " + attempt.state().name());
        }
    }
}
