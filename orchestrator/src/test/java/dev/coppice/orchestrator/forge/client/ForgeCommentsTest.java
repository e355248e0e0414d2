package dev.coppice.orchestrator.forge.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.forge.client.Forge.Comment.Kind;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ForgeCommentsTest {
    @AutoClose
    static final Vertx VERTX = Vertx.vertx();

    @AutoClose
    private final ScriptedServer forge = new ScriptedServer();

    private final ForgeHttp http = new ForgeHttp(
            new ForgeTransport(VERTX.createHttpClient(), Map::of),
            URI.create(forge.origin() + "/api"),
            ForgeToken.from(new SecretSource("TOKEN", null, null), () -> Map.of("TOKEN", "made-up-token")),
            new ForgeRateLimiter(Duration.ZERO, Instant::now));

    ForgeCommentsTest() throws IOException {}

    @Test
    void gitLabHidesOnlyResolvedNotesOnTheDiff() throws IOException {
        forge.reply(200, """
                [{"id": 1, "body": "the status", "resolved": true},
                 {"id": 2, "body": "settled", "resolved": true, "position": {"new_path": "a", "new_line": 1}},
                 {"id": 3, "body": "open", "resolved": false, "position": {"new_path": "a", "new_line": 2}},
                 {"id": 4, "body": "private", "internal": true}]""", Map.of());

        assertThat(new GitLabForge(http, "ann/shop").comments(new Forge.Place(1, true)))
                .extracting(Forge.Comment::text)
                .containsExactly("the status", "open");
    }

    @Test
    void gitHubIsAskedForResolvedThreadsOnlyAboutCommentsOnTheDiff() throws IOException {
        String page = """
                {"data": {"repository": {"pullRequest": {"reviewThreads": {
                  "pageInfo": {"hasNextPage": %s, "endCursor": "next"},
                  "nodes": [{"isResolved": true, "comments": {"nodes": [{"fullDatabaseId": "%d"}]}},
                            {"isResolved": false, "comments": {"nodes": [{"fullDatabaseId": "2"}]}}]}}}}}""";
        forge.reply(200, page.formatted(true, 1), Map.of());
        forge.reply(200, page.formatted(false, 5_000_000_000L), Map.of());
        Forge gitHub = new GitHubForge(http, "ann/shop", false);
        Forge.Comment review = comment(Kind.REVIEW, 1);
        Forge.Comment open = comment(Kind.LINE, 2);

        assertThat(gitHub.withoutResolved(1, List.of(review))).containsExactly(review);
        assertThat(forge.requests).isEmpty();
        assertThat(gitHub.withoutResolved(
                        1, List.of(review, comment(Kind.LINE, 1), open, comment(Kind.LINE, 5_000_000_000L))))
                .containsExactly(review, open);
    }

    @Test
    void noCommentIsLostWhereGitHubWillNotTellWhatIsResolved() throws IOException {
        forge.reply(403, "{}", Map.of());
        List<Forge.Comment> comments = List.of(comment(Kind.LINE, 1));

        assertThat(new GitHubForge(http, "ann/shop", false).withoutResolved(1, comments))
                .isEqualTo(comments);
    }

    private static Forge.Comment comment(Kind kind, long id) {
        return new Forge.Comment(kind, id, new Forge.User(1, "ann"), "text", null, 0);
    }

    @Test
    void anApprovalOnGitHubIsReadButAsksForNothingByItself() throws IOException {
        forge.reply(200, """
                [{"id": 1, "state": "APPROVED"}, {"id": 2, "state": "CHANGES_REQUESTED"}, {"id": 3, "state": "PENDING"}]""", Map.of());
        forge.reply(200, "[]", Map.of());

        assertThat(new GitHubForge(http, "ann/shop", false).reviewComments(1))
                .extracting(comment -> comment.key() + " " + comment.kind().asks())
                .containsExactly("APPROVAL:1 false", "REVIEW:2 true");
    }
}
