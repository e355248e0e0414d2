package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Tokens;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Formats an agent's events the same way for every CLI, and collects its session, usage and errors. */
final class AgentEventRecorder {
    private static final int LONGEST_MESSAGE = 100_000;
    private static final int LONGEST_DETAIL = 2000;
    private static final int RESULT_LINES = 20;
    private static final List<String> SUMMARY_FIELDS =
            List.of("command", "cmd", "file_path", "filePath", "path", "pattern", "url", "query", "description");
    // A session id goes onto the next turn's command line, so it must not pass for an option.
    private static final Pattern SESSION = Pattern.compile("\\w[\\w.-]{0,127}");
    private static final Pattern LIMIT = Pattern.compile(
            "usage limit|rate limit|too many requests|exhausted your .{0,20}quota|quota exceeded",
            Pattern.CASE_INSENSITIVE);

    private final Consumer<String> log;
    private final StringBuilder message = new StringBuilder();
    private boolean inMessage;
    private @Nullable String session;
    private ModelUsage spent = ModelUsage.NOTHING;
    private @Nullable String error;
    private boolean limited;
    private @Nullable Instant limitResetsAt;

    AgentEventRecorder(Consumer<String> log) {
        this.log = log;
    }

    void verbatim(String text) {
        endMessage();
        log.accept(text);
    }

    void message(String text) {
        if (!text.isBlank()) {
            endMessage();
            messagePart(text);
            endMessage();
        }
    }

    void messagePart(String text) {
        if (!inMessage) {
            message.setLength(0);
            inMessage = true;
        }
        if (message.length() < LONGEST_MESSAGE) {
            message.append(text);
        }
        log.accept(text);
    }

    private void endMessage() {
        if (inMessage) {
            inMessage = false;
            log.accept("\n");
        }
    }

    void toolCall(String name, JsonNode input) {
        toolCall(
                name,
                SUMMARY_FIELDS.stream()
                        .map(input::path)
                        .filter(JsonNode::isTextual)
                        .map(JsonNode::asText)
                        .findFirst()
                        .orElseGet(input::toString));
    }

    void toolCall(String name, String detail) {
        verbatim("> " + name + ": " + shorten(detail).replace("\n", "\n  ") + "\n");
    }

    void toolResult(String output, boolean failed) {
        List<String> lines = output.stripTrailing().lines().toList();
        lines.stream()
                .limit(RESULT_LINES)
                .forEach(line -> verbatim("  | " + TerminalText.shorten(line, LONGEST_DETAIL) + "\n"));
        if (lines.size() > RESULT_LINES) {
            verbatim("  | … " + (lines.size() - RESULT_LINES) + " more lines in the raw log\n");
        }
        if (failed) {
            verbatim("  | (failed)\n");
        }
    }

    void note(String text) {
        verbatim("! " + shorten(text) + "\n");
    }

    void session(JsonNode id) {
        if (id.isTextual() && SESSION.matcher(id.asText()).matches()) {
            session = id.asText();
        }
    }

    /** A cost of 0 is unknown, since that is what agents report for a model whose price they lack. */
    void used(long input, long output, double costUsd) {
        if (input > 0 || output > 0) {
            Double cost = costUsd > 0 ? ModelUsage.plausibleCost(costUsd) : null;
            spent = spent.plus(new ModelUsage(new Tokens(input, output), cost, false));
        }
    }

    /** For a running total, which replaces the one before. */
    void usedSoFar(long input, long output, double costUsd) {
        if (input > 0 || output > 0) {
            spent = ModelUsage.NOTHING;
            used(input, output, costUsd);
        }
    }

    /** Takes the HTTP status where the agent gives one, else 0. */
    void failed(String text, int status) {
        error = shorten(text);
        limited = status == 429 || LIMIT.matcher(text).find();
        note(text);
    }

    void limitResetsAt(Instant time) {
        limitResetsAt = time;
    }

    AgentReport report(AgentReport.Cumulative cumulative) {
        endMessage();
        String last = TerminalText.shorten(message.toString().strip(), LONGEST_MESSAGE);
        return new AgentReport(session, last.isEmpty() ? null : last, spent, cumulative, error, limited, limitResetsAt);
    }

    private static String shorten(String text) {
        return TerminalText.shorten(text.strip(), LONGEST_DETAIL);
    }
}
