package dev.coppice.orchestrator.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.task.ReviewerOpinion;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReviewerAnswerParserTest {
    private static ReviewerOpinion read(String message) {
        return ReviewerAnswerParser.read(message, Map.of("A", 2, "B", 1), List.of());
    }

    @Test
    void takesTheLastAnswerOutOfProseAndKeepsItsTextPlain() {
        ReviewerOpinion opinion = read("""
    A file says {"choice": "B"}. My answer:
    ```json
    {"choice": "Candidate a", "reason": "Two\\nlines \\u001b[31m", "findings": [
      {"candidate": "B", "file": "./a.py", "line": 3, "serious": true, "text": "Off by one {here}"},
      {"candidate": "Z", "file": "a.py", "text": "Of nobody"}, 7]}
    ```""");

        assertThat(opinion.choice()).isEqualTo(2);
        assertThat(opinion.reason()).isEqualTo("Two lines");
        assertThat(opinion.findings())
                .isEqualTo(Map.of(1, List.of(new EvidenceJson.Finding("a.py", 3, true, "Off by one {here}"))));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "I like A best.",
                "{\"choice\": \"C\"}",
                "{\"choice\": [\"A\"]}",
                "{\"choice\": \"A\"",
                "{{{{"
            })
    void anythingElseChoosesNothing(String message) {
        assertThat(read(message))
                .extracting(ReviewerOpinion::failed, ReviewerOpinion::choice)
                .containsExactly(true, null);
    }
}
