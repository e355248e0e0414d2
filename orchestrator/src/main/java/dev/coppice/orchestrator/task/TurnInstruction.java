package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.api.TurnKind;
import org.jspecify.annotations.Nullable;

/**
 * What a turn is asked to do.
 *
 * @param text the user's reply, or a reviewer's findings to repair; otherwise empty
 * @param merge the commit that the turn must merge, to resolve a conflict
 */
public record TurnInstruction(
        TurnKind kind,
        String text,
        boolean planOnly,
        @Nullable String merge) {
    /** For a turn that Coppice adds to finish this one's work. */
    TurnInstruction continuedAs(TurnKind next) {
        return new TurnInstruction(next, "", planOnly, merge);
    }

    public boolean hasFindings() {
        return kind == TurnKind.REPAIR && !text.isEmpty();
    }
}
