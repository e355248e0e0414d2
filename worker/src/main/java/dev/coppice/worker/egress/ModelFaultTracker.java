package dev.coppice.worker.egress;

import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a turn's failed model calls mean. Only the main conversation can stop the agent: the calls that offer tools,
 * to the first model that was offered any. Titles, routing and subagents on other models are side calls. Not thread-safe.
 */
public final class ModelFaultTracker {
    // The agents' own retries cope with less than this. Beyond it they would only burn the budget.
    private static final Duration LONGEST_LIMIT_IN_PLACE = Duration.ofSeconds(20);
    private static final Duration SHORTEST_OUTAGE = Duration.ofSeconds(10);
    private static final Duration LONGEST_OUTAGE_IN_PLACE = Duration.ofMinutes(2);
    private static final Duration TIME_TO_GIVE_UP = Duration.ofSeconds(3);
    private static final int MOST_IN_A_ROW = 3;

    private final AgentSpec agent;
    private final List<Gap> gaps;
    private @Nullable String mainModel;
    private @Nullable Verdict main;
    private @Nullable Verdict side;
    private @Nullable Instant absentUntil;
    private boolean answered;
    private int mainInARow;
    private int sideInARow;
    private boolean inGap;

    /** A time in which the agent could not get an answer. */
    public record Gap(Instant from, Instant to) {}

    /**
     * What is known so far.
     *
     * @param main why the main conversation's latest call failed
     * @param side the same for any other call, which may explain a failed run but never causes one
     * @param answered whether the main conversation has had any answer
     * @param absentUntil when a server came back, if no call has been answered since
     */
    public record Faults(
            @Nullable String mainModel,
            @Nullable Verdict main,
            @Nullable Verdict side,
            boolean answered,
            List<Gap> gaps,
            @Nullable Instant absentUntil) {
        static final Faults NONE = new Faults(null, null, null, false, List.of(), null);

        /** Why a run that failed at that time got no answer, if it did not. {@code blamesModel} if the agent says so itself. */
        public Optional<Verdict> causeOfFailure(Instant end, boolean blamesModel) {
            if (main != null) {
                return Optional.of(main);
            }
            if (absentUntil != null && end.isBefore(absentUntil.plus(TIME_TO_GIVE_UP))) {
                return Optional.of(Verdict.ownOutage("outage: Coppice's server was not running"));
            }
            // What is refused to a side call may be served to other attempts.
            return Optional.ofNullable(side)
                    .filter(fault -> blamesModel || !answered)
                    .map(fault ->
                            answered && fault.ending().isRefusal() ? Verdict.of(Ending.FAILED, fault.reason()) : fault);
        }

        /** The time that a run which ended then has lost. */
        public Duration lostBy(Instant end) {
            return gaps.stream()
                    .filter(gap -> gap.from().isBefore(end))
                    .map(gap -> Duration.between(gap.from(), gap.to().isBefore(end) ? gap.to() : end))
                    .reduce(Duration.ZERO, Duration::plus);
        }
    }

    /** What to do about a failed call. */
    sealed interface Reaction {
        record PassOn() implements Reaction {}

        /** The agent does without this call sooner if it is told that the call is hopeless. */
        record EndRetries() implements Reaction {}

        record Stop(Verdict verdict) implements Reaction {}
    }

    ModelFaultTracker(AgentSpec agent, Faults earlier) {
        this.agent = agent;
        mainModel = earlier.mainModel();
        main = earlier.main();
        side = earlier.side();
        answered = earlier.answered();
        absentUntil = earlier.absentUntil();
        gaps = new ArrayList<>(earlier.gaps());
    }

    Faults current() {
        return new Faults(mainModel, main, side, answered, List.copyOf(gaps), absentUntil);
    }

    /** Says whether the answer moved the agent's work on. */
    boolean answered(RequestedModelAndTools call) {
        inGap = false;
        absentUntil = null;
        side = null;
        sideInARow = 0;
        if (!isMain(call) && !Boolean.TRUE.equals(call.offersTools())) {
            return false;
        }
        main = null;
        mainInARow = 0;
        answered = true;
        return true;
    }

    Reaction failed(RequestedModelAndTools call, ModelFault fault, Instant now) {
        Instant since = inGap ? gaps.remove(gaps.size() - 1).from() : notBeforeLastGap(fault.since());
        gaps.add(new Gap(since, now));
        inGap = true;
        Verdict verdict = fault.verdict(agent.name(), call.model());
        boolean distant = fault.resetAt() != null && fault.resetAt().isAfter(now.plus(LONGEST_LIMIT_IN_PLACE));
        if (!isMain(call)) {
            side = verdict;
            return ++sideInARow >= MOST_IN_A_ROW || distant ? new Reaction.EndRetries() : new Reaction.PassOn();
        }
        main = verdict;
        mainInARow++;
        Duration lasted = Duration.between(since, now);
        boolean stops = switch (fault.kind()) {
            case OUTAGE ->
                (mainInARow >= MOST_IN_A_ROW && lasted.compareTo(SHORTEST_OUTAGE) >= 0)
                        || distant
                        || lasted.compareTo(LONGEST_OUTAGE_IN_PLACE) >= 0;
            case RATE_LIMIT -> mainInARow >= MOST_IN_A_ROW || distant;
            // The agent may turn to another model, or shorten its request.
            case MODEL, REQUEST -> mainInARow > 1;
            case USAGE_LIMIT, KEY, ACCOUNT, CONNECTION -> true;
        };
        return stops ? new Reaction.Stop(verdict) : new Reaction.PassOn();
    }

    /** No server was there to forward the agent's calls. */
    void absent(Instant from, Instant now) {
        gaps.add(new Gap(notBeforeLastGap(from), now));
        absentUntil = now;
    }

    private Instant notBeforeLastGap(Instant time) {
        return gaps.isEmpty()
                ? time
                : Collections.max(List.of(time, gaps.get(gaps.size() - 1).to()));
    }

    private boolean isMain(RequestedModelAndTools call) {
        if (call.offersTools() == null) {
            return true;
        }
        if (call.offersTools() && mainModel == null) {
            mainModel = call.model();
        }
        // An agent of the user's own may work without tools.
        return mainModel == null
                ? agent.format() == StreamFormat.TEXT
                : call.offersTools() && mainModel.equals(call.model());
    }
}
