package dev.coppice.orchestrator.config.value;

import dev.coppice.orchestrator.error.Refusal;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks the free text and numbers of a request. */
public final class RequestTextRules {
    private static final int LONGEST_PROMPT = 1 << 20;
    // One argument of a program can be no longer than 128 KiB.
    private static final int LONGEST_COMMAND = 30_000;

    private RequestTextRules() {}

    public static String prompt(@Nullable String text, String name) {
        if (text == null || text.isBlank()) {
            throw Refusal.badInput(name + " is empty; say what the agent should do");
        }
        return text(text, name, LONGEST_PROMPT);
    }

    /** Null for an empty command, by which a task turns off the one in the settings. */
    public static @Nullable String command(String name, @Nullable String text) {
        return text == null || text.isBlank() ? null : text(text, name, LONGEST_COMMAND);
    }

    public static @Nullable Duration duration(@Nullable String text, String name) {
        if (text == null) {
            return null;
        }
        Duration duration = checked(name + ": ", () -> Durations.parse(text));
        check(() -> ValueRules.positive(duration, name));
        return duration;
    }

    public static void check(Runnable check) {
        checked("", () -> {
            check.run();
            return true;
        });
    }

    private static <T> T checked(String prefix, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw Refusal.badInput(prefix + e.getMessage());
        }
    }

    public static String text(String text, String name, int longest) {
        if (text.length() > longest) {
            throw Refusal.badInput(name + " has more than " + longest
                    + " characters; shorten it, or put the rest into a file in the repository");
        }
        if (text.indexOf('\0') >= 0) {
            throw Refusal.badInput(name + " holds a NUL character; give plain text");
        }
        return text;
    }
}
