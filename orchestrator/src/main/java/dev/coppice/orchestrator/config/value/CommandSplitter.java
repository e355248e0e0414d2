package dev.coppice.orchestrator.config.value;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a command that is written as one line. Quotes group as in a shell, and nothing else is special. */
public final class CommandSplitter {
    private static final Pattern PIECE = Pattern.compile("\\G(\\s*+)(?:\"([^\"]*+)\"|'([^']*+)'|([^\\s\"']++))");

    private CommandSplitter() {}

    public static List<String> of(String line) {
        List<String> words = new ArrayList<>();
        Matcher piece = PIECE.matcher(line);
        int end = 0;
        while (piece.find()) {
            String text = piece.group(piece.group(2) != null ? 2 : piece.group(3) != null ? 3 : 4);
            boolean continues = end > 0 && piece.group(1).isEmpty();
            words.add(continues ? words.remove(words.size() - 1) + text : text);
            end = piece.end();
        }
        if (!line.substring(end).isBlank()) {
            throw new InvalidValue("command", " has a quote that is not closed; close it, or write a list of words");
        }
        return words;
    }
}
