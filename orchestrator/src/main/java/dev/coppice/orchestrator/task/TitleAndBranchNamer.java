package dev.coppice.orchestrator.task;

import dev.coppice.worker.output.TerminalText;
import java.text.Normalizer;
import java.util.Locale;

/** Titles and branch names made from what the user wrote. */
public final class TitleAndBranchNamer {
    private static final int LONGEST_TITLE = 80;
    private static final int LONGEST_SLUG = 40;

    private TitleAndBranchNamer() {}

    /** The first line that says something, without a heading's or comment's mark. */
    public static String title(String text) {
        return text.lines()
                .filter(line -> !line.startsWith("#!"))
                .map(line ->
                        TerminalText.line(TerminalText.shorten(line, 1000).replaceFirst("^\\s*#+ ", ""), LONGEST_TITLE))
                .filter(line -> !line.isEmpty())
                .findFirst()
                .orElse("task");
    }

    public static String branch(AttemptId id, String title) {
        String slug = Normalizer.normalize(title, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                // By way of upper case, which spells ß as SS.
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "-")
                .replaceAll("^-|-$", "");
        if (slug.length() > LONGEST_SLUG) {
            int wordEnd = slug.lastIndexOf('-', LONGEST_SLUG);
            slug = slug.substring(0, wordEnd > 0 ? wordEnd : LONGEST_SLUG);
        }
        return "coppice/" + id + "-" + (slug.isEmpty() ? "task" : slug);
    }
}
