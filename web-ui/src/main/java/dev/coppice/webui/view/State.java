package dev.coppice.webui.view;

import java.util.Locale;

/** An attempt's state, by its name in the API. A name from a newer server is still shown. */
public record State(String name) {
    public String label() {
        return name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1).replace('_', ' ');
    }

    /** The class that gives it a colour and a shape. */
    public String tone() {
        return switch (name) {
            case "done", "planned" -> "good";
            case "running" -> "busy";
            case "failed", "check_failed" -> "bad";
            case "waiting", "timed_out", "over_budget", "interrupted" -> "warn";
            default -> "idle";
        };
    }
}
