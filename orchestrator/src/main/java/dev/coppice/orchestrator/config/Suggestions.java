package dev.coppice.orchestrator.config;

import dev.coppice.worker.output.TerminalText;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helps with a name that is not known. */
public final class Suggestions {
    private static final int FARTHEST = 2;

    private Suggestions() {}

    /** The nearest known name as a question, or else all of them. */
    public static String forName(String name, Collection<String> known) {
        LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
        Function<String, Integer> from = other -> distance.apply(plain(TerminalText.shorten(name, 100)), plain(other));
        return known.stream()
                .sorted()
                .min(Comparator.comparing(from))
                .filter(nearest -> from.apply(nearest) <= Math.min(FARTHEST, nearest.length() / 2))
                .map(nearest -> "did you mean '" + nearest + "'?")
                .orElseGet(() -> "use one of: " + String.join(", ", new TreeSet<>(known)));
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    }
}
