package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.worker.output.TerminalText;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a reviewer said of a task's results. Attempts go by their numbers.
 *
 * @param commits those that it was asked about
 * @param failed whether it gave no usable answer, of which {@code reason} then tells
 */
public record ReviewerOpinion(
        List<String> commits,
        @Nullable Integer choice,
        boolean failed,
        String reason,
        Map<Integer, List<EvidenceJson.Finding>> findings) {
    public static ReviewerOpinion failed(List<String> commits, String reason) {
        return new ReviewerOpinion(commits, null, true, TerminalText.line(reason, 300), Map.of());
    }
}
