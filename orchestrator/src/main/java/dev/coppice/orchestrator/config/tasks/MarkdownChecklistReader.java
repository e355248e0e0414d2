package dev.coppice.orchestrator.config.tasks;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.ListItem;
import org.commonmark.node.SourceSpan;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** Reads a Markdown checklist. Each open item is a task, with all that is indented below it. */
final class MarkdownChecklistReader extends AbstractVisitor {
    private static final int DEEPEST = 50;
    private static final Pattern ITEM = Pattern.compile("\\s*(?:[-*+]|\\d+[.)])\\s*\\[([ xX]?)](?![(\\[])(.*)");
    // To Markdown, `-[ ] Two` is more text of the item above.
    private static final Pattern BOX_WITHOUT_SPACE =
            Pattern.compile("(?m)^(\\h*+(?:[-*+]|\\d++[.)]))(?=\\[[ xX]?]\\h)");

    private final String name;
    private final List<String> lines;
    private final List<TaskListReader.Entry> entries = new ArrayList<>();

    private MarkdownChecklistReader(String name, List<String> lines) {
        this.name = name;
        this.lines = lines;
    }

    static List<TaskListReader.Entry> read(String name, String text) {
        // Word processors and web pages put no-break spaces where spaces were typed.
        // A colour code would hide an item.
        String plain = TerminalText.plain(text).replace('\u00A0', ' ');
        MarkdownChecklistReader checklist =
                new MarkdownChecklistReader(name, plain.lines().toList());
        Parser.builder()
                .includeSourceSpans(IncludeSourceSpans.BLOCKS)
                .maxOpenBlockParsers(DEEPEST)
                // A prompt is taken as it was typed, so emphasis and links need not be found.
                .inlineParserFactory(context -> (inline, node) -> {})
                .build()
                .parse(BOX_WITHOUT_SPACE.matcher(plain).replaceAll("$1 "))
                .accept(checklist);
        return checklist.entries;
    }

    @Override
    public void visit(ListItem item) {
        List<SourceSpan> spans = item.getSourceSpans();
        int first = spans.get(0).getLineIndex();
        Matcher box = ITEM.matcher(lines.get(first).substring(spans.get(0).getColumnIndex()));
        if (!box.matches() || !box.group(1).isBlank()) {
            visitChildren(item);
        } else {
            List<String> below =
                    lines.subList(first + 1, spans.get(spans.size() - 1).getLineIndex() + 1);
            String prompt = (box.group(2).strip() + "\n"
                            + String.join("\n", below).stripTrailing().stripIndent())
                    .strip();
            if (!prompt.isEmpty()) {
                entries.add(new TaskListReader.Entry(
                        name + ", line " + (first + 1), TaskRequest.of(Map.of("prompt", prompt))));
            }
        }
    }
}
