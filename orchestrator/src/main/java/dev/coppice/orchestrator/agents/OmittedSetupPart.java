package dev.coppice.orchestrator.agents;

import dev.coppice.worker.output.TerminalText;

/**
 * A part of the user's set-up that the agent does not get.
 *
 * @param matters whether the agent may work differently for it. If not, only {@code doctor} tells of it
 */
public record OmittedSetupPart(String what, String why, boolean matters) {
    public String sentence(String agent) {
        return TerminalText.line(agent + " runs without " + what + ": " + why, 600);
    }
}
