package dev.coppice.orchestrator.forge.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** GitLab, whose merge requests are pull requests here. */
final class GitLabForge implements Forge {
    private static final int DEVELOPER = 30;
    private static final int MOST_LOGS = 5;

    private final ForgeHttp http;

    /** By the project's id once that is known, which outlasts a rename. */
    private volatile String root;

    GitLabForge(ForgeHttp http, String path) {
        this.http = http;
        root = "/projects/" + ForgeHttp.encode(path);
    }

    @Override
    public Project project() throws IOException {
        JsonNode found = http.get(root);
        String path = RemoteUrl.requirePath(found.path("path_with_namespace").asText());
        root = "/projects/" + found.path("id").asLong();
        return new Project(
                found.path("id").asLong(),
                path,
                found.path("web_url").asText(),
                found.path("default_branch").asText());
    }

    @Override
    public User self() throws IOException {
        return user(http.get("/user"));
    }

    @Override
    public boolean canWrite(User user) throws IOException {
        return http.find(root + "/members/all/" + user.id())
                .filter(member -> member.path("access_level").asInt() >= DEVELOPER)
                .isPresent();
    }

    @Override
    public List<Issue> labelled(String label) throws IOException {
        return pages("/issues?state=opened&labels=" + ForgeHttp.encode(label))
                .map(GitLabForge::issueOf)
                .filter(issue -> issue.has(label))
                .toList();
    }

    @Override
    public Optional<Issue> issue(long number) throws IOException {
        return http.find(root + "/issues/" + number).map(GitLabForge::issueOf);
    }

    @Override
    public Optional<Labelling> labelling(Issue issue, String label) throws IOException {
        return pages("/issues/" + issue.number() + "/resource_label_events")
                .filter(event -> event.path("action").asText().equals("add")
                        && event.at("/label/name").asText().equalsIgnoreCase(label))
                .map(event ->
                        new Labelling(event.path("id").asLong(), user(event.path("user")), time(event, "created_at")))
                .max(Comparator.comparingLong(Labelling::id));
    }

    @Override
    public List<User> editorsSince(Issue issue, Instant since) throws IOException {
        // Edits in quick succession share one note, which is then updated.
        return notes(new Place(issue.number(), false))
                .filter(note -> note.path("system").asBoolean()
                        && note.path("body").asText().matches("(?s)(<p>)?changed (the description|title).*")
                        && !time(note, "updated_at").isBefore(since))
                .map(note -> user(note.path("author")))
                .toList();
    }

    /** Internal notes are left out, since what an agent makes of them would be public. */
    @Override
    public List<Comment> comments(Place place) throws IOException {
        return notes(place)
                .filter(note -> Stream.of("system", "internal", "confidential")
                        .noneMatch(flag -> note.path(flag).asBoolean()))
                // Any note can be resolved, and Coppice must still find its own.
                .filter(note -> !(note.path("position").isObject()
                        && note.path("resolved").asBoolean()))
                .map(GitLabForge::comment)
                .toList();
    }

    private Stream<JsonNode> notes(Place place) throws IOException {
        return pages(route(place) + "/notes?order_by=created_at&sort=asc");
    }

    @Override
    public List<Comment> reviewComments(long pullRequest) {
        return List.of();
    }

    @Override
    public void addComment(Place place, String text) throws IOException {
        http.send(HttpMethod.POST, root + route(place) + "/notes", Map.of("body", text));
    }

    @Override
    public void editComment(Place place, long id, String text) throws IOException {
        http.send(HttpMethod.PUT, root + route(place) + "/notes/" + id, Map.of("body", text));
    }

    @Override
    public Optional<PullRequest> findOpen(String source, String branch) throws IOException {
        long sourceId = idOf(source);
        return pages("/merge_requests?state=opened&source_branch=" + ForgeHttp.encode(branch))
                .filter(entry -> entry.path("source_project_id").asLong() == sourceId)
                .map(GitLabForge::pullRequestOf)
                .findFirst();
    }

    @Override
    public PullRequest open(Proposal proposal) throws IOException {
        return pullRequestOf(http.send(
                HttpMethod.POST,
                "/projects/" + idOf(proposal.source()) + "/merge_requests",
                Map.of(
                        "source_branch", proposal.branch(),
                        "target_branch", proposal.target(),
                        "target_project_id", project().id(),
                        "title", (proposal.draft() ? "Draft: " : "") + proposal.title(),
                        "description", proposal.text())));
    }

    private long idOf(String path) throws IOException {
        return http.get("/projects/" + ForgeHttp.encode(path)).path("id").asLong();
    }

    @Override
    public PullRequest pullRequest(long number) throws IOException {
        return pullRequestOf(http.get(root + "/merge_requests/" + number));
    }

    @Override
    public List<FailedCheck> failedChecks(PullRequest pullRequest) throws IOException {
        JsonNode pipeline =
                http.get(root + "/merge_requests/" + pullRequest.number()).path("head_pipeline");
        // A pipeline for merged results runs on a commit of its own.
        boolean current = pipeline.path("sha").asText().equals(pullRequest.commit())
                || pipeline.path("ref").asText().endsWith("/merge");
        if (!current || !pipeline.path("status").asText().equals("failed")) {
            return List.of();
        }
        String project = "/projects/" + pipeline.path("project_id").asLong();
        List<FailedCheck> failed = new ArrayList<>();
        for (JsonNode job :
                failures(project + "/pipelines/" + pipeline.path("id").asLong() + "/jobs?scope%5B%5D=failed")) {
            failed.add(new FailedCheck(
                    job.path("name").asText(),
                    http.tail(project + "/jobs/" + job.path("id").asLong() + "/trace")));
        }
        if (failed.isEmpty()) {
            // An outside CI has statuses in the pipeline, and no jobs.
            failures(project + "/repository/commits/" + pullRequest.commit() + "/statuses")
                    .forEach(status -> failed.add(new FailedCheck(
                            status.path("name").asText(),
                            status.path("description").asText(""))));
        }
        return failed;
    }

    private List<JsonNode> failures(String route) throws IOException {
        return ForgeHttp.optional(() -> http.linkedPages(route, "")).orElse(List.of()).stream()
                .filter(job -> job.path("status").asText().equals("failed")
                        && !job.path("allow_failure").asBoolean())
                .limit(MOST_LOGS)
                .toList();
    }

    private Stream<JsonNode> pages(String route) throws IOException {
        return http.linkedPages(root + route, "").stream();
    }

    private static String route(Place place) {
        return (place.pullRequest() ? "/merge_requests/" : "/issues/") + place.number();
    }

    private static User user(JsonNode user) {
        return new User(user.path("id").asLong(), user.path("username").asText(""));
    }

    private static Instant time(JsonNode entry, String field) {
        return OffsetDateTime.parse(entry.path(field).asText()).toInstant();
    }

    private static Comment comment(JsonNode note) {
        JsonNode position = note.path("position");
        return new Comment(
                position.isObject() ? Comment.Kind.LINE : Comment.Kind.PLAIN,
                note.path("id").asLong(),
                user(note.path("author")),
                note.path("body").asText(""),
                position.path("new_path").textValue(),
                position.path("new_line").asInt(position.path("old_line").asInt()));
    }

    private static Issue issueOf(JsonNode issue) {
        return new Issue(
                issue.path("iid").asLong(),
                issue.path("title").asText(""),
                issue.path("description").asText(""),
                user(issue.path("author")),
                issue.path("state").asText().equals("opened"),
                ForgeHttp.entries(issue, "labels").stream()
                        .map(JsonNode::asText)
                        .toList(),
                time(issue, "updated_at"));
    }

    private static PullRequest pullRequestOf(JsonNode request) {
        return new PullRequest(
                request.path("iid").asLong(),
                request.path("web_url").asText(),
                switch (request.path("state").asText()) {
                    case "merged" -> PullRequest.State.MERGED;
                    case "closed" -> PullRequest.State.CLOSED;
                    default -> PullRequest.State.OPEN;
                },
                request.path("sha").asText(),
                request.path("target_branch").asText(),
                request.path("has_conflicts").asBoolean());
    }
}
