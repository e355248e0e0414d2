package dev.coppice.orchestrator.config.value;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Writes a value into a shell command so that the shell reads it back unchanged. */
public final class ShellQuoting {
    private ShellQuoting() {}

    public static String of(String value) {
        return "'" + value.replace("'", "'\\''") + "'";
    }

    /** A quote that is open at the end of {@code before} is closed around the value. */
    public static String after(String before, String value) {
        String open = openQuote(before.substring(before.lastIndexOf('\n') + 1));
        return open + of(value) + open;
    }

    /** Only one line is read, since comments and here-documents above it may hold lone apostrophes. */
    private static String openQuote(String line) {
        Deque<Character> closers = new ArrayDeque<>(List.of('\n'));
        for (int i = 0; i < line.length(); i++) {
            char next = line.charAt(i);
            char closer = closers.element();
            boolean quoted = closer == '"' || closer == '\'';
            if (next == closer) {
                closers.pop();
            } else if (next == '\\' && closer != '\'') {
                i++;
            } else if (next == '(' && (!quoted || (closer == '"' && line.startsWith("$", i - 1)))) {
                closers.push(')');
            } else if (!quoted && (next == '"' || next == '\'')) {
                closers.push(next);
            }
        }
        char closer = closers.element();
        return closer == '"' || closer == '\'' ? String.valueOf(closer) : "";
    }
}
