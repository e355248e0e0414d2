package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.e2e.harness.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** GitHub's API. Each request and answer, but for GraphQL's, is checked against GitHub's own description. */
final class GitHubStandIn extends StandIn {
    private static final String REPO = "/repos/{owner}/{repo}";

    /** {@code values} are those of the template's variables. */
    private record Call(Front.Request request, JsonNode operation, List<String> values) {
        String last() {
            return values.get(values.size() - 1);
        }

        long number() {
            return Long.parseLong(last());
        }
    }

    private final GitHubDescription description = new GitHubDescription();
    private final Map<String, Function<Call, Front.Answer>> routes = new LinkedHashMap<>();
    private final Front logs = new Front(request -> {
        assertThat(request.headers()).as("a request for a log").doesNotContainKey("Authorization");
        return Front.Answer.of(
                200, longLog(failedCommits.get(request.uri().getPath().substring(1))));
    });
    private String lastRun;

    GitHubStandIn() {
        routes.put("GET /user", call -> one(call, 200, user(Person.BOT)));
        routes.put("GET " + REPO, call -> one(call, 200, project(String.join("/", call.values()))));
        routes.put(
                "GET " + REPO + "/collaborators/{username}/permission",
                call -> one(call, 200, Json.object("permission", call.last().equals("stranger") ? "read" : "write")));
        addIssueRoutes();
        addPullRoutes();
        addCiRoutes();
    }

    private void addIssueRoutes() {
        String issue = REPO + "/issues/{issue_number}";
        routes.put(
                "GET " + REPO + "/issues",
                call -> list(
                        call,
                        issues.stream()
                                .filter(one -> one.labelled && one.state.equals("open"))
                                .map(this::issue)));
        routes.put(
                "GET " + issue,
                call -> issues.stream()
                        .filter(one -> one.number == call.number())
                        .findFirst()
                        .map(found -> one(call, 200, issue(found)))
                        .orElseGet(() -> one(call, 404, Json.object("message", "Not Found"))));
        routes.put(
                "GET " + issue + "/events",
                call -> list(
                        call,
                        item(call).notes.stream()
                                .filter(note -> note.event != null && note.event.endsWith("labeled"))
                                .map(note -> Json.object(
                                        "id",
                                        note.id,
                                        "event",
                                        note.event,
                                        "actor",
                                        user(note.by),
                                        "label",
                                        Json.object("name", LABEL),
                                        "created_at",
                                        time(note.at)))));
        routes.put(
                "GET " + issue + "/comments",
                call -> list(
                        call,
                        item(call).notes.stream()
                                .filter(note -> note.event == null && note.file == null)
                                .map(GitHubStandIn::comment)));
        routes.put(
                "POST " + issue + "/comments",
                call -> one(
                        call,
                        201,
                        comment(add(
                                item(call),
                                Person.BOT,
                                null,
                                call.request().json().path("body").asText()))));
        routes.put(
                "PATCH " + REPO + "/issues/comments/{comment_id}",
                call -> one(
                        call,
                        200,
                        comment(editComment(
                                call.number(),
                                call.request().json().path("body").asText()))));
    }

    private void addPullRoutes() {
        String pull = REPO + "/pulls/{pull_number}";
        routes.put(
                "GET " + REPO + "/pulls",
                call -> list(
                        call,
                        pulls.stream()
                                .filter(one -> one.state.equals("open")
                                        && query(call.request())
                                                .get("head")
                                                .equals(one.source.replace("/shop", ":") + one.branch))
                                .map(this::shortPull)));
        routes.put("POST " + REPO + "/pulls", call -> {
            JsonNode body = call.request().json();
            String[] head = body.path("head").asText().split(":");
            assertThat(call.values()).containsExactly("ann", "shop");
            return one(
                    call,
                    201,
                    pull(addPull(
                            head.length == 1 ? PROJECT : head[0] + "/shop",
                            head[head.length - 1],
                            body.path("title").asText(),
                            body.path("body").asText())));
        });
        routes.put("GET " + pull, call -> one(call, 200, pull(item(call))));
        routes.put(
                "GET " + pull + "/reviews",
                call -> list(
                        call,
                        item(call).events("reviewed").map(note -> Json.with(comment(note), "state", "COMMENTED"))));
        routes.put(
                "GET " + pull + "/comments",
                call -> list(
                        call,
                        item(call).notes.stream()
                                .filter(note -> note.file != null)
                                .map(note -> Json.with(
                                        comment(note),
                                        "path",
                                        note.file,
                                        "line",
                                        1,
                                        "pull_request_review_id",
                                        note.review))));
    }

    private void addCiRoutes() {
        routes.put(
                "GET " + REPO + "/commits/{ref}/status",
                call -> one(call, 200, Json.object("state", "pending", "statuses", List.of())));
        routes.put(
                "GET " + REPO + "/commits/{ref}/check-runs",
                call -> one(call, 200, Json.object("check_runs", List.of())));
        routes.put("GET " + REPO + "/actions/runs", call -> {
            String commit = query(call.request()).get("head_sha");
            lastRun = commit;
            String conclusion = failedCommits.containsKey(commit) ? "failure" : "success";
            return one(
                    call,
                    200,
                    Json.object(
                            "workflow_runs",
                            List.of(Json.object("id", 7, "head_sha", commit, "conclusion", conclusion))));
        });
        routes.put(
                "GET " + REPO + "/actions/runs/{run_id}/jobs",
                call -> one(
                        call,
                        200,
                        Json.object("jobs", List.of(Json.object("id", 8, "name", "tests", "conclusion", "failure")))));
        routes.put("GET " + REPO + "/actions/jobs/{job_id}/logs", call -> {
            assertThat(call.operation().path("responses").has("302")).isTrue();
            return new Front.Answer(302, Map.of("Location", logs.origin() + "/" + lastRun), new byte[0]);
        });
    }

    @Override
    Front.Answer answer(Front.Request request) {
        logs.assertSound();
        if (request.line().equals("POST /api/graphql")) {
            if (request.json().path("query").asText().contains("reviewThreads")) {
                return Front.Answer.of(
                        200,
                        Json.object(
                                "data",
                                Json.object(
                                        "repository",
                                        Json.object(
                                                "pullRequest",
                                                Json.object("reviewThreads", Json.object("nodes", List.of()))))));
            }
            JsonNode edit = find(issues, request.json().at("/variables/number").asLong())
                    .events("edited")
                    .reduce((earlier, later) -> later)
                    .map(note ->
                            Json.object("lastEditedAt", time(note.at), "editor", Json.object("login", note.by.login())))
                    .orElse(Json.object("lastEditedAt", null, "editor", null));
            return Front.Answer.of(200, Json.object("data", Json.object("repository", Json.object("issue", edit))));
        }
        for (Map.Entry<String, Function<Call, Front.Answer>> route : routes.entrySet()) {
            Matcher match = Pattern.compile(
                            route.getKey().replace(" ", " /api/v3").replaceAll("\\{\\w+}", "([^/]+)"))
                    .matcher(request.line());
            if (match.matches()) {
                List<String> values = IntStream.rangeClosed(1, match.groupCount())
                        .mapToObj(match::group)
                        .toList();
                return route.getValue()
                        .apply(new Call(
                                request,
                                description.check(request, route.getKey().split(" ")[1]),
                                values));
            }
        }
        throw new AssertionError("the stand-in has no such route");
    }

    private Front.Answer one(Call call, int status, JsonNode body) {
        return description.answer(call.operation(), status, body);
    }

    private Front.Answer list(Call call, Stream<? extends JsonNode> entries) {
        return page(
                call.request(),
                entries,
                some -> one(call, 200, Json.object("v", some).path("v")));
    }

    private Item item(Call call) {
        return find(Stream.concat(issues.stream(), pulls.stream()).toList(), call.number());
    }

    private ObjectNode project(String path) {
        return Json.object(
                "id",
                path.equals(PROJECT) ? 1 : 2,
                "full_name",
                path,
                "html_url",
                front().origin() + "/" + path,
                "default_branch",
                "main");
    }

    private ObjectNode issue(Item issue) {
        return Json.object(
                "number",
                issue.number,
                "title",
                issue.title,
                "body",
                issue.text,
                "user",
                user(issue.by),
                "state",
                issue.state,
                "html_url",
                front().origin() + "/" + PROJECT + "/issues/" + issue.number,
                "labels",
                issue.labelled ? List.of(Json.object("name", LABEL)) : List.of(),
                "updated_at",
                time(issue.updatedAt));
    }

    private ObjectNode shortPull(Item pull) {
        return Json.object(
                "number",
                pull.number,
                "html_url",
                front().origin() + "/" + PROJECT + "/pull/" + pull.number,
                "state",
                pull.state.equals("open") ? "open" : "closed",
                "head",
                Json.object("ref", pull.branch, "sha", head(pull), "repo", project(pull.source)),
                "base",
                Json.object("ref", "main"));
    }

    private ObjectNode pull(Item pull) {
        return Json.with(shortPull(pull), "merged", pull.state.equals("merged"), "mergeable", !conflicts(pull));
    }

    private static ObjectNode comment(Note note) {
        return Json.object("id", note.id, "user", user(note.by), "body", note.text);
    }

    private static ObjectNode user(Person person) {
        return Json.object("id", person.login().length() * 1000 + person.login().charAt(0), "login", person.login());
    }

    private static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    @Override
    long nextNumber(boolean pull) {
        return issues.size() + pulls.size() + 1L;
    }

    @Override
    public String kind() {
        return "github";
    }

    @Override
    public void close() {
        logs.close();
        super.close();
    }
}
