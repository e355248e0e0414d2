package dev.coppice.orchestrator.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import org.junit.jupiter.api.Test;

class MessageTermsTest {
    private final Refusal refusal = Refusal.badInput(
            UserMessage.of("there is no folder 'with --base' or\n`coppice list`; name one with ", MessageTerms.REPO));

    @Test
    void eachFrontNamesAnOptionInItsOwnWayAndQuotedTextStays() {
        Refusal placed = refusal.at("line 3: ");

        assertThat(placed)
                .hasMessage("line 3: there is no folder 'with --base' or `coppice list`; name one with --repo");
        assertThat(placed.message().forPages())
                .isEqualTo("line 3: there is no folder 'with --base' or `coppice list`; name one with “Repository”");
    }

    @Test
    void aStoredReviewKeepsBothWordings() {
        ReviewJson stored = Json.read(Json.write(ReviewJson.blocked(refusal, "main")), ReviewJson.class);

        assertThat(stored.message()).endsWith("name one with --repo");
        assertThat(stored.forPages()).endsWith("name one with “Repository”");
    }

    @Test
    void aReviewThatAnEarlierVersionStoredShowsAsItIs() {
        ReviewJson stored = Json.read("""
                {"state": "blocked", "message": "name another with --into", "conflicts": []}""", ReviewJson.class);

        assertThat(stored.forPages()).isEqualTo("name another with --into");
    }
}
