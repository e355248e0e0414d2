package dev.coppice.orchestrator.forge.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gitea. */
final class GiteaForge extends GitHubStyleForge {
    private static final Pattern EDIT_TIME = Pattern.compile("datetime=\"([^\"]+)\"");

    GiteaForge(ForgeHttp http, String path) {
        super(http, path);
    }

    @Override
    List<JsonNode> pages(String route, String field) throws IOException {
        return http.numberedPages(route(route), field);
    }

    /** Only an administrator may ask for another user's permission. Anyone may ask who can be assigned. */
    @Override
    public boolean canWrite(User user) throws IOException {
        Optional<Boolean> known = ForgeHttp.optional(() -> super.canWrite(user));
        if (known.isPresent()) {
            return known.get();
        }
        boolean assignable = ForgeHttp.entries(http.get(route("/assignees")), "").stream()
                .anyMatch(assignee -> user(assignee).id() == user.id());
        if (assignable && !onlyWritersAreAssignable()) {
            throw new ForgeFailure(
                    "the token cannot tell who has write access, since a team may only read; make its user an administrator of the repository",
                    403);
        }
        return assignable;
    }

    private boolean onlyWritersAreAssignable() throws IOException {
        try {
            return ForgeHttp.entries(http.get(route("/teams")), "").stream()
                    .allMatch(team -> team.at("/units_map/repo.code").asText().matches("write|admin|owner"));
        } catch (ForgeFailure failure) {
            // The answer for a repository that belongs to a user, and so has no teams.
            if (failure.status() == 405) {
                return true;
            }
            throw failure;
        }
    }

    @Override
    public List<Issue> labelled(String label) throws IOException {
        return issues("&type=issues", label);
    }

    @Override
    public Optional<Labelling> labelling(Issue issue, String label) throws IOException {
        // A removal has an empty body.
        return latestLabelling(
                events(issue, "label")
                        .filter(event -> event.path("body").asText().equals("1")),
                label,
                "user");
    }

    /** The API tells no edit of the text. The web page does for a public repository; otherwise any update may be one. */
    @Override
    public List<User> editorsSince(Issue issue, Instant since) throws IOException {
        List<User> editors = new ArrayList<>(actorsSince(events(issue, "change_title"), since, "user"));
        boolean edited = ForgeHttp.optional(() -> http.get(
                        "/../../" + path() + "/issues/" + issue.number() + "/content-history/list?comment_id=0"))
                .filter(history -> history.has("results"))
                .map(history -> history.findValuesAsText("name").stream().anyMatch(entry -> !isBefore(entry, since)))
                .orElse(issue.updatedAt().isAfter(since));
        if (edited) {
            editors.add(issue.author());
        }
        return editors;
    }

    private static boolean isBefore(String historyEntry, Instant since) {
        Matcher time = EDIT_TIME.matcher(historyEntry);
        return time.find() && OffsetDateTime.parse(time.group(1)).toInstant().isBefore(since);
    }

    private Stream<JsonNode> events(Issue issue, String type) throws IOException {
        return pages("/issues/" + issue.number() + "/timeline", "").stream()
                .filter(event -> event.path("type").asText().equals(type));
    }

    /** These come all at once, whatever page is asked for. */
    @Override
    public List<Comment> comments(Place place) throws IOException {
        return ForgeHttp.entries(http.get(route("/issues/" + place.number() + "/comments")), "").stream()
                .map(comment -> comment(Comment.Kind.PLAIN, comment, 0))
                .toList();
    }

    @Override
    public List<Comment> reviewComments(long pullRequest) throws IOException {
        String reviews = "/pulls/" + pullRequest + "/reviews";
        List<Comment> all = new ArrayList<>();
        for (JsonNode review : pages(reviews, "")) {
            String state = review.path("state").asText();
            if (state.matches("COMMENT|REQUEST_CHANGES")) {
                all.add(comment(Comment.Kind.REVIEW, review, 0));
            } else if (state.equals("APPROVED")) {
                all.add(comment(Comment.Kind.APPROVAL, review, 0));
            }
            if (!state.equals("PENDING") && review.path("comments_count").asInt() > 0) {
                for (JsonNode comment :
                        http.get(route(reviews + "/" + review.path("id").asLong() + "/comments"))) {
                    if (!comment.hasNonNull("resolver")) {
                        int line = Math.max(
                                comment.path("position").asInt(),
                                comment.path("original_position").asInt());
                        all.add(comment(Comment.Kind.LINE, comment, line));
                    }
                }
            }
        }
        return all;
    }

    @Override
    public Optional<PullRequest> findOpen(String source, String branch) throws IOException {
        return findOpen("", current(source), branch);
    }

    @Override
    public PullRequest open(Proposal proposal) throws IOException {
        return open(proposal, Map.of("title", (proposal.draft() ? "WIP: " : "") + proposal.title()));
    }

    /** Its Actions set statuses too, and the jobs only add their logs. */
    @Override
    public List<FailedCheck> failedChecks(PullRequest pullRequest) throws IOException {
        List<FailedCheck> failed = new ArrayList<>(failedStatuses(pullRequest.commit(), "status"));
        if (!failed.isEmpty()) {
            failed.addAll(0, failedJobs(pullRequest.commit()));
        }
        return failed;
    }
}
