package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One run of an attempt's agent, as it is stored.
 *
 * @param number counts from 1
 * @param state null if the turn is older than the recording of turns
 * @param launch set from when the turn may have a sandbox until its result is stored
 * @param stepTime how long its commands ran, if it has ended and that is known
 * @param nextReply what the user has replied while it was not over, until that becomes a turn
 * @param findings of this turn alone, except that {@code spent} includes the earlier turns
 */
public record Turn(
        int number,
        TurnInstruction instruction,
        @Nullable AttemptState state,
        @Nullable Launch launch,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        Duration agentTime,
        @Nullable Duration stepTime,
        Findings findings,
        @Nullable String nextReply) {
    /**
     * A turn's sandbox, which must be collected whatever happens.
     *
     * @param bootId the kernel's at the start; null on a worker, which notices its own reboots
     * @param stopReason set once the turn has been asked to stop
     * @param takenOver whether it stops so that the user can attach
     */
    public record Launch(@Nullable String bootId, @Nullable String stopReason, boolean takenOver) {}

    static Turn of(int number, TurnInstruction instruction, AttemptState state) {
        return new Turn(number, instruction, state, null, null, null, Duration.ZERO, null, Findings.NONE, null);
    }

    Turn in(AttemptState next, @Nullable Launch launched) {
        return new Turn(
                number, instruction, next, launched, startedAt, endedAt, agentTime, stepTime, findings, nextReply);
    }

    Turn startedBy(Instant now) {
        Instant start = requireNonNullElse(startedAt, now);
        return new Turn(number, instruction, state, launch, start, endedAt, agentTime, stepTime, findings, nextReply);
    }

    Turn with(Findings others) {
        return new Turn(number, instruction, state, launch, startedAt, endedAt, agentTime, stepTime, others, nextReply);
    }

    Turn followedBy(@Nullable String reply) {
        return new Turn(number, instruction, state, launch, startedAt, endedAt, agentTime, stepTime, findings, reply);
    }

    Turn ended(AttemptState.Ended end, Duration ofAgent, @Nullable Duration ofSteps, Instant now) {
        return new Turn(number, instruction, end, null, startedAt, now, ofAgent, ofSteps, findings, nextReply);
    }

    public boolean endedAs(Ending ending) {
        return state instanceof AttemptState.Ended end && end.ending() == ending;
    }

    public @Nullable String commit() {
        return findings.work() == null ? null : findings.work().commit();
    }

    /** So far, if it runs. Null if that is not on record. */
    public @Nullable Duration worked(Instant now) {
        if (state == null || stepTime != null) {
            return stepTime;
        }
        return startedAt == null ? Duration.ZERO : Duration.between(startedAt, requireNonNullElse(endedAt, now));
    }
}
