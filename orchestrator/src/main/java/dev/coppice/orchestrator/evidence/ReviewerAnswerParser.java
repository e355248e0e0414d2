package dev.coppice.orchestrator.evidence;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.task.ReviewerOpinion;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Reads a reviewer's last message, which is untrusted. */
final class ReviewerAnswerParser {
    private static final int MOST_TRIES = 200;
    private static final int MOST_FINDINGS = 50;

    private ReviewerAnswerParser() {}

    /** {@code names} gives the attempt's number for each neutral name. */
    static ReviewerOpinion read(String message, Map<String, Integer> names, List<String> commits) {
        JsonNode answer = lastObject(message);
        JsonNode named = answer.path("choice");
        Integer choice = names.get(name(named));
        if (answer.isMissingNode() || (choice == null && !named.isNull())) {
            return ReviewerOpinion.failed(
                    commits,
                    answer.isMissingNode()
                            ? "its answer was not in the form asked for"
                            : "it chose a candidate that does not exist");
        }
        Map<Integer, List<EvidenceJson.Finding>> findings = new TreeMap<>();
        answer.path("findings").valueStream().limit(MOST_FINDINGS).forEach(finding -> {
            Integer attempt = names.get(name(finding.path("candidate")));
            String file = TerminalText.line(finding.path("file").asText("").replaceFirst("^\\./", ""), 300);
            String text = line(finding.path("text"));
            if (attempt != null && !file.isEmpty() && !text.isEmpty()) {
                findings.computeIfAbsent(attempt, number -> new ArrayList<>())
                        .add(new EvidenceJson.Finding(
                                file,
                                Math.max(1, finding.path("line").asInt()),
                                finding.path("serious").asBoolean(),
                                text));
            }
        });
        return new ReviewerOpinion(commits, choice, false, line(answer.path("reason")), findings);
    }

    private static String name(JsonNode given) {
        return given.asText("").strip().toUpperCase(Locale.ROOT).replaceFirst("^CANDIDATE\\W*", "");
    }

    private static String line(JsonNode text) {
        return TerminalText.line(text.asText("").replaceAll("\\R", " "), 1000);
    }

    /** The last one with a choice, whatever prose or fence stands around it. */
    private static JsonNode lastObject(String message) {
        int at = message.lastIndexOf('{');
        for (int tries = 0; at >= 0 && tries < MOST_TRIES; tries++) {
            JsonNode found = parse(message.substring(at));
            if (found.has("choice")) {
                return found;
            }
            at = message.lastIndexOf('{', at - 1);
        }
        return MissingNode.getInstance();
    }

    private static JsonNode parse(String text) {
        try {
            return Json.MAPPER.readTree(text);
        } catch (JsonProcessingException prose) {
            return MissingNode.getInstance();
        }
    }
}
