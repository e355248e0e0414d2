package dev.coppice.orchestrator.forge.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What Gitea's API shares with GitHub's. */
abstract sealed class GitHubStyleForge implements Forge permits GitHubForge, GiteaForge {
    private static final int MOST_LOGS = 5;

    final ForgeHttp http;

    /** Follows a rename, so that only {@link #project} is redirected. */
    private volatile String path;

    GitHubStyleForge(ForgeHttp http, String path) {
        this.http = http;
        this.path = path;
    }

    /** All entries of a list beneath the project. */
    abstract List<JsonNode> pages(String route, String field) throws IOException;

    final String path() {
        return path;
    }

    final String route(String beneath) {
        return "/repos/" + path + beneath;
    }

    @Override
    public Project project() throws IOException {
        JsonNode found = http.get(route(""));
        path = RemoteUrl.requirePath(found.path("full_name").asText());
        return new Project(
                found.path("id").asLong(),
                path,
                found.path("html_url").asText(),
                found.path("default_branch").asText());
    }

    @Override
    public User self() throws IOException {
        return user(http.get("/user"));
    }

    @Override
    public boolean canWrite(User user) throws IOException {
        return !user.name().isEmpty()
                && http.find(route("/collaborators/" + ForgeHttp.encode(user.name()) + "/permission"))
                        .filter(found -> found.path("permission").asText().matches("write|admin|owner"))
                        .isPresent();
    }

    /** Gitea ignores a label that it does not know, and GitHub lists pull requests too. */
    final List<Issue> issues(String query, String label) throws IOException {
        return pages("/issues?state=open&labels=" + ForgeHttp.encode(label) + query, "").stream()
                .filter(entry -> !entry.hasNonNull("pull_request"))
                .map(GitHubStyleForge::issueOf)
                .filter(issue -> issue.has(label))
                .toList();
    }

    @Override
    public Optional<Issue> issue(long number) throws IOException {
        String own = ("/" + path + "/issues/" + number).toLowerCase(Locale.ROOT);
        return http.find(route("/issues/" + number))
                .filter(found ->
                        found.path("html_url").asText().toLowerCase(Locale.ROOT).endsWith(own))
                .map(GitHubStyleForge::issueOf);
    }

    @Override
    public void addComment(Place place, String text) throws IOException {
        http.send(HttpMethod.POST, route("/issues/" + place.number() + "/comments"), Map.of("body", text));
    }

    @Override
    public void editComment(Place place, long id, String text) throws IOException {
        http.send(HttpMethod.PATCH, route("/issues/comments/" + id), Map.of("body", text));
    }

    /** {@code query} may narrow the list. A stranger's fork can have a branch of the same name. */
    final Optional<PullRequest> findOpen(String query, String source, String branch) throws IOException {
        return pages("/pulls?state=open" + query, "").stream()
                .filter(entry -> entry.at("/head/ref").asText().equals(branch)
                        && entry.at("/head/repo/full_name").asText().equalsIgnoreCase(source))
                .map(GitHubStyleForge::pullRequestOf)
                .findFirst();
    }

    /** The path that a project has now. */
    final String current(String source) throws IOException {
        return source.equalsIgnoreCase(path)
                ? path
                : RemoteUrl.requirePath(
                        http.get("/repos/" + source).path("full_name").asText());
    }

    final PullRequest open(Proposal proposal, Map<String, Object> more) throws IOException {
        String source = current(proposal.source());
        Map<String, Object> body = new HashMap<>(more);
        body.put("head", source.equals(path) ? proposal.branch() : owner(source) + ":" + proposal.branch());
        body.put("base", proposal.target());
        body.put("body", proposal.text());
        return pullRequestOf(http.send(HttpMethod.POST, route("/pulls"), body));
    }

    @Override
    public PullRequest pullRequest(long number) throws IOException {
        return pullRequestOf(http.get(route("/pulls/" + number)));
    }

    /** {@code field} holds each entry's state. */
    final List<FailedCheck> failedStatuses(String commit, String field) throws IOException {
        return optionalPages("/commits/" + commit + "/status", "statuses").stream()
                .filter(status -> status.path(field).asText().matches("failure|error"))
                .map(status -> new FailedCheck(
                        status.path("context").asText(),
                        status.path("description").asText("")))
                .toList();
    }

    final List<FailedCheck> failedJobs(String commit) throws IOException {
        List<FailedCheck> failed = new ArrayList<>();
        for (JsonNode run : optionalPages("/actions/runs?head_sha=" + commit, "workflow_runs")) {
            if (hasFailed(run) && run.path("head_sha").asText().equals(commit)) {
                for (JsonNode job :
                        optionalPages("/actions/runs/" + run.path("id").asLong() + "/jobs", "jobs")) {
                    if (hasFailed(job) && failed.size() < MOST_LOGS) {
                        failed.add(new FailedCheck(
                                job.path("name").asText(),
                                http.tail(
                                        route("/actions/jobs/" + job.path("id").asLong() + "/logs"))));
                    }
                }
            }
        }
        return failed;
    }

    /** A token may see one kind of CI and not another. */
    final List<JsonNode> optionalPages(String route, String field) throws IOException {
        return ForgeHttp.optional(() -> pages(route, field)).orElse(List.of());
    }

    /** {@code actor} is the field that holds an event's user. */
    static Optional<Labelling> latestLabelling(Stream<JsonNode> events, String label, String actor) {
        return events.filter(event -> event.at("/label/name").asText().equalsIgnoreCase(label))
                .map(event -> new Labelling(
                        event.path("id").asLong(), user(event.path(actor)), time(event.path("created_at"))))
                .max(Comparator.comparingLong(Labelling::id));
    }

    static List<User> actorsSince(Stream<JsonNode> events, Instant since, String actor) {
        return events.filter(event -> !time(event.path("created_at")).isBefore(since))
                .map(event -> user(event.path(actor)))
                .toList();
    }

    static boolean hasFailed(JsonNode run) {
        return run.path("conclusion").asText().matches("failure|timed_out");
    }

    static String owner(String path) {
        return path.substring(0, path.indexOf('/'));
    }

    static User user(JsonNode user) {
        return new User(user.path("id").asLong(), user.path("login").asText(""));
    }

    static Instant time(JsonNode time) {
        return OffsetDateTime.parse(time.asText()).toInstant();
    }

    static Comment comment(Comment.Kind kind, JsonNode comment, int line) {
        return new Comment(
                kind,
                comment.path("id").asLong(),
                user(comment.path("user")),
                comment.path("body").asText(""),
                comment.path("path").textValue(),
                line);
    }

    private static Issue issueOf(JsonNode issue) {
        return new Issue(
                issue.path("number").asLong(),
                issue.path("title").asText(""),
                issue.path("body").asText(""),
                user(issue.path("user")),
                issue.path("state").asText().equals("open"),
                issue.path("labels").findValuesAsText("name"),
                time(issue.path("updated_at")));
    }

    private static PullRequest pullRequestOf(JsonNode pull) {
        return new PullRequest(
                pull.path("number").asLong(),
                pull.path("html_url").asText(),
                pull.path("merged").asBoolean()
                        ? PullRequest.State.MERGED
                        : pull.path("state").asText().equals("open")
                                ? PullRequest.State.OPEN
                                : PullRequest.State.CLOSED,
                pull.at("/head/sha").asText(),
                pull.at("/base/ref").asText(),
                !pull.path("mergeable").asBoolean(true));
    }
}
