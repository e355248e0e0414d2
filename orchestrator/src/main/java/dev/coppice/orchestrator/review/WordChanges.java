package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.review.FileDiffHunks.Span;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jgit.diff.Edit;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;

/** Two versions of a line, each cut into the pieces that they share and those that they do not. */
record WordChanges(List<Span> before, List<Span> after) {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}_]+|[ \\t]+|.", Pattern.DOTALL);

    /** Lines that share less than this are different lines, and marking their words would not help. */
    private static final double LEAST_SHARED = 0.4;

    static WordChanges between(String before, String after) {
        List<String> oldWords = words(before);
        List<String> newWords = words(after);
        List<Edit> edits = new HistogramDiff().diff(RawTextComparator.DEFAULT, asLines(oldWords), asLines(newWords));
        List<Span> oldSpans = spans(oldWords, edits, Edit::getBeginA, Edit::getEndA);
        int shared = oldSpans.stream()
                .filter(span -> !span.differs())
                .mapToInt(span -> span.text().strip().length())
                .sum();
        if (shared
                < LEAST_SHARED * Math.min(before.strip().length(), after.strip().length())) {
            return new WordChanges(List.of(new Span(before, false)), List.of(new Span(after, false)));
        }
        return new WordChanges(oldSpans, spans(newWords, edits, Edit::getBeginB, Edit::getEndB));
    }

    private static List<String> words(String line) {
        return WORD.matcher(line).results().map(MatchResult::group).toList();
    }

    private static RawText asLines(List<String> words) {
        return new RawText(words.stream()
                .map(word -> word + "\n")
                .collect(Collectors.joining())
                .getBytes(StandardCharsets.UTF_8));
    }

    private static List<Span> spans(
            List<String> words, List<Edit> edits, ToIntFunction<Edit> begin, ToIntFunction<Edit> end) {
        List<Span> spans = new ArrayList<>();
        int at = 0;
        for (Edit edit : edits) {
            spans.add(new Span(String.join("", words.subList(at, begin.applyAsInt(edit))), false));
            at = end.applyAsInt(edit);
            spans.add(new Span(String.join("", words.subList(begin.applyAsInt(edit), at)), true));
        }
        spans.add(new Span(String.join("", words.subList(at, words.size())), false));
        return spans.stream().filter(span -> !span.text().isEmpty()).toList();
    }
}
