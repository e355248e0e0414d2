package dev.coppice.webui.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queue as a whole.
 *
 * @param refused whether attempts are held, since a provider has refused their key or model
 * @param reason why nothing new starts, if so
 * @param waiting attempts that are queued or wait for something
 * @param undelivered null while every notification has reached its channel
 */
public record QueueView(
        boolean paused,
        boolean refused,
        @Nullable String reason,
        int running,
        int waiting,
        double spentTodayUsd,
        @Nullable Double dailyCapUsd,
        long diskBytes,
        long freeBytes,
        @Nullable Undelivered undelivered,
        FleetView fleet,
        List<String> forgeProblems) {

    /** How many notifications have failed, and the newest one's channel and error. */
    public record Undelivered(int count, String channel, String error) {}

    public String label() {
        if (reason != null || paused) {
            return paused ? "Paused" : "Held";
        }
        return running + waiting > 0 ? "Working" : "Idle";
    }

    /** Resuming lifts a pause, a refusal or the day's cap. It frees no disk and reviews no result. */
    public boolean canResume() {
        return paused || refused || (reason != null && dailyCapUsd != null && spentTodayUsd >= dailyCapUsd);
    }

    public String tone() {
        if (reason != null || paused) {
            return "warn";
        }
        return running + waiting > 0 ? "busy" : "idle";
    }
}
