package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Refusal;

/** The wait between two looks at something that sends no signal. */
final class Pause {
    private Pause() {}

    static void millis(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Refusal.unavailable("interrupted while waiting for the server; try again");
        }
    }
}
