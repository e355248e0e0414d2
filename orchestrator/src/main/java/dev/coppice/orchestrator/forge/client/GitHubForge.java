package dev.coppice.orchestrator.forge.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** GitHub, and GitHub Enterprise. */
final class GitHubForge extends GitHubStyleForge {
    private static final String LAST_EDIT = """
            query($owner: String!, $name: String!, $number: Int!) {
              repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt editor { login } } }
            }""";

    private static final String REVIEW_THREADS = """
            query($owner: String!, $name: String!, $number: Int!, $after: String) {
              repository(owner: $owner, name: $name) { pullRequest(number: $number) {
                reviewThreads(first: 100, after: $after) {
                  pageInfo { hasNextPage endCursor }
                  nodes { isResolved comments(last: 100) { nodes { fullDatabaseId } } }
                }
              } }
            }""";
    private static final int MOST_THREAD_PAGES = 20;

    private final String graphQl;

    /** Enterprise Server has GraphQL beside the REST API, and github.com has it inside. */
    GitHubForge(ForgeHttp http, String path, boolean enterpriseServer) {
        super(http, path);
        graphQl = enterpriseServer ? "/../graphql" : "/graphql";
    }

    @Override
    List<JsonNode> pages(String route, String field) throws IOException {
        return http.linkedPages(route(route), field);
    }

    @Override
    public List<Issue> labelled(String label) throws IOException {
        return issues("", label);
    }

    @Override
    public Optional<Labelling> labelling(Issue issue, String label) throws IOException {
        return latestLabelling(events(issue, "labeled"), label, "actor");
    }

    @Override
    public List<User> editorsSince(Issue issue, Instant since) throws IOException {
        List<User> editors = new ArrayList<>(actorsSince(events(issue, "renamed"), since, "actor"));
        JsonNode edit = query(LAST_EDIT, Map.of("number", issue.number())).path("issue");
        if (!edit.isObject() && issue.updatedAt().isAfter(since)) {
            editors.add(issue.author());
        } else if (edit.hasNonNull("lastEditedAt")
                && !time(edit.path("lastEditedAt")).isBefore(since)) {
            editors.add(user(edit.path("editor")));
        }
        return editors;
    }

    /** The answer's {@code repository}, which is missing if the token may not ask. */
    private JsonNode query(String query, Map<String, ?> more) throws IOException {
        Map<String, Object> variables = new HashMap<>(more);
        variables.put("owner", owner(path()));
        variables.put("name", path().substring(path().indexOf('/') + 1));
        return ForgeHttp.optional(
                        () -> http.send(HttpMethod.POST, graphQl, Map.of("query", query, "variables", variables)))
                .orElse(MissingNode.getInstance())
                .at("/data/repository");
    }

    private Stream<JsonNode> events(Issue issue, String kind) throws IOException {
        return pages("/issues/" + issue.number() + "/events", "").stream()
                .filter(event -> event.path("event").asText().equals(kind));
    }

    @Override
    public List<Comment> comments(Place place) throws IOException {
        return pages("/issues/" + place.number() + "/comments", "").stream()
                .map(comment -> comment(Comment.Kind.PLAIN, comment, 0))
                .toList();
    }

    @Override
    public List<Comment> reviewComments(long pullRequest) throws IOException {
        List<Comment> all = new ArrayList<>();
        Set<Long> submitted = new HashSet<>();
        for (JsonNode review : pages("/pulls/" + pullRequest + "/reviews", "")) {
            String state = review.path("state").asText();
            if (!state.matches("PENDING|DISMISSED")) {
                submitted.add(review.path("id").asLong());
            }
            if (state.matches("COMMENTED|CHANGES_REQUESTED")) {
                all.add(comment(Comment.Kind.REVIEW, review, 0));
            } else if (state.equals("APPROVED")) {
                all.add(comment(Comment.Kind.APPROVAL, review, 0));
            }
        }
        for (JsonNode comment : pages("/pulls/" + pullRequest + "/comments", "")) {
            JsonNode review = comment.path("pull_request_review_id");
            if (!review.isNumber() || submitted.contains(review.asLong())) {
                all.add(comment(
                        Comment.Kind.LINE,
                        comment,
                        comment.path("line").asInt(comment.path("original_line").asInt())));
            }
        }
        return all;
    }

    /** Only GraphQL tells, and it has no conditional requests, so it is asked only about comments on the diff. */
    @Override
    public List<Comment> withoutResolved(long pullRequest, List<Comment> comments) throws IOException {
        Predicate<Comment> onDiff = comment -> comment.kind() == Comment.Kind.LINE;
        Set<Long> resolved = comments.stream().anyMatch(onDiff) ? resolvedComments(pullRequest) : Set.of();
        return comments.stream()
                .filter(comment -> !(onDiff.test(comment) && resolved.contains(comment.id())))
                .toList();
    }

    private Set<Long> resolvedComments(long pullRequest) throws IOException {
        Set<Long> ids = new HashSet<>();
        Map<String, Object> variables = new HashMap<>(Map.of("number", pullRequest));
        for (int page = 0; page < MOST_THREAD_PAGES; page++) {
            JsonNode threads = query(REVIEW_THREADS, variables).at("/pullRequest/reviewThreads");
            for (JsonNode thread : threads.path("nodes")) {
                if (thread.path("isResolved").asBoolean()) {
                    thread.findValues("fullDatabaseId").forEach(id -> ids.add(id.asLong()));
                }
            }
            if (!threads.at("/pageInfo/hasNextPage").asBoolean()) {
                break;
            }
            variables.put("after", threads.at("/pageInfo/endCursor").asText());
        }
        return ids;
    }

    @Override
    public Optional<PullRequest> findOpen(String source, String branch) throws IOException {
        String current = current(source);
        return findOpen("&head=" + ForgeHttp.encode(owner(current) + ":" + branch), current, branch);
    }

    @Override
    public PullRequest open(Proposal proposal) throws IOException {
        return open(proposal, Map.of("title", proposal.title(), "draft", proposal.draft()));
    }

    @Override
    public List<FailedCheck> failedChecks(PullRequest pullRequest) throws IOException {
        List<FailedCheck> failed = new ArrayList<>(failedJobs(pullRequest.commit()));
        for (JsonNode run : optionalPages("/commits/" + pullRequest.commit() + "/check-runs", "check_runs")) {
            // Those of Actions count once their whole run has ended, and then have logs.
            if (hasFailed(run) && !run.at("/app/slug").asText().equals("github-actions")) {
                failed.add(new FailedCheck(
                        run.path("name").asText(),
                        run.at("/output/summary").asText("") + "\n"
                                + run.at("/output/text").asText("")));
            }
        }
        failed.addAll(failedStatuses(pullRequest.commit(), "state"));
        return failed;
    }
}
