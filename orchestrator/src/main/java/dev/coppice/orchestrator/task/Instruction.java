package dev.coppice.orchestrator.task;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt's current turn is to do.
 *
 * @param turn counts from 1
 * @param texts the user's replies so far, oldest first
 * @param resumed whether a usage limit cut the same instruction short
 * @param timeUsed of the agent's budget, which repairs and resumed turns share
 * @param costBefore spent before the last reply, from which the cost limit counts anew
 * @param merge the commit that the turn must merge, to resolve a conflict
 */
public record Instruction(
        int turn,
        Kind kind,
        List<String> texts,
        boolean planOnly,
        boolean resumed,
        Duration timeUsed,
        int repairs,
        double costBefore,
        @Nullable String merge) {

    /** Why there is a turn. */
    public enum Kind {
        TASK,
        REPLY,
        APPROVAL,
        REPAIR
    }

    static Instruction first(boolean planOnly) {
        return new Instruction(1, Kind.TASK, List.of(), planOnly, false, Duration.ZERO, 0, 0, null);
    }

    Instruction resumedAfter(Duration used) {
        return new Instruction(turn + 1, kind, texts, planOnly, true, timeUsed.plus(used), repairs, costBefore, merge);
    }

    Instruction repairAfter(Duration used) {
        return new Instruction(
                turn + 1, Kind.REPAIR, texts, false, false, timeUsed.plus(used), repairs + 1, costBefore, merge);
    }

    Instruction reply(String text, boolean approve, @Nullable String toMerge, double cost) {
        List<String> all = Stream.concat(texts.stream(), Stream.of(text)).toList();
        return new Instruction(
                turn + 1,
                approve ? Kind.APPROVAL : Kind.REPLY,
                all,
                planOnly && !approve,
                false,
                Duration.ZERO,
                0,
                cost,
                toMerge);
    }
}
