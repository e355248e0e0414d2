package dev.coppice.worker.agent;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.coppice.worker.spec.StreamFormat;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads an agent's standard output line by line, for a readable log and a report. No line can make it fail. */
public final class AgentOutputReader {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final AgentEventRecorder log;
    private final @Nullable EventReader reader;

    public AgentOutputReader(StreamFormat format, Consumer<String> log) {
        this.log = new AgentEventRecorder(log);
        reader = switch (format) {
            case TEXT -> null;
            case CLAUDE -> new ClaudeEventReader();
            case CODEX -> new CodexEventReader();
            case GEMINI -> new GeminiEventReader();
            case OPENCODE -> new OpencodeEventReader();
            case COPILOT -> new CopilotEventReader();
        };
    }

    public void line(String line) {
        if (reader == null || !line.startsWith("{")) {
            log.verbatim(line);
            return;
        }
        try {
            reader.read(MAPPER.readTree(line), log);
        } catch (JsonProcessingException | RuntimeException e) {
            log.note(line);
        }
    }

    public AgentReport report() {
        return log.report(reader == null ? AgentReport.Cumulative.NEITHER : reader.cumulative());
    }
}
