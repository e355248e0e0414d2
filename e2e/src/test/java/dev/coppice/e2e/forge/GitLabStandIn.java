package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.e2e.harness.Json;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** GitLab's API, written from its documentation. */
final class GitLabStandIn extends StandIn {
    private static final Pattern ROUTE = Pattern.compile("(\\w+) /api/v4/projects/([^/]+)(.*)");
    private static final Map<Person, Integer> IDS = Map.of(Person.ANN, 1, Person.BOT, 2, Person.STRANGER, 3);
    private static final int REPORTER = 20;
    private static final int DEVELOPER = 30;

    @Override
    Front.Answer answer(Front.Request request) {
        if (request.line().equals("GET /api/v4/user")) {
            return Front.Answer.of(200, user(Person.BOT));
        }
        Matcher route = ROUTE.matcher(request.line());
        assertThat(route.matches()).isTrue();
        String project = route.group(2).matches("1|ann%2Fshop") ? PROJECT : FORK;
        List<Long> numbers = Pattern.compile("\\d+")
                .matcher(route.group(3))
                .results()
                .map(digits -> Long.valueOf(digits.group()))
                .toList();
        List<Item> items = route.group(3).startsWith("/issues") ? issues : pulls;
        String call = route.group(1) + " " + route.group(3).replaceAll("\\d+", "N");
        return switch (call) {
            case "GET " ->
                Front.Answer.of(
                        200,
                        Json.object(
                                "id",
                                id(project),
                                "path_with_namespace",
                                project,
                                "web_url",
                                front().origin() + "/" + project,
                                "default_branch",
                                "main"));
            case "GET /members/all/N" ->
                Front.Answer.of(200, Json.object("access_level", numbers.get(0) == 3 ? REPORTER : DEVELOPER));
            case "GET /issues", "GET /issues/N", "GET /issues/N/resource_label_events" ->
                aboutIssues(request, call, numbers);
            case "GET /issues/N/notes", "GET /merge_requests/N/notes" ->
                list(
                        request,
                        find(items, numbers.get(0)).notes.stream()
                                .filter(note -> note.event == null || note.event.equals("edited"))
                                .map(GitLabStandIn::note));
            case "POST /issues/N/notes", "POST /merge_requests/N/notes" ->
                Front.Answer.of(
                        201,
                        note(add(
                                find(items, numbers.get(0)),
                                Person.BOT,
                                null,
                                request.json().path("body").asText())));
            case "PUT /issues/N/notes/N", "PUT /merge_requests/N/notes/N" ->
                Front.Answer.of(
                        200,
                        note(editComment(
                                numbers.get(1), request.json().path("body").asText())));
            case "GET /merge_requests" ->
                list(
                        request,
                        pulls.stream()
                                .filter(pull -> pull.state.equals("open")
                                        && pull.branch.equals(query(request).get("source_branch")))
                                .map(this::pull));
            case "POST /merge_requests" -> Front.Answer.of(201, pull(open(project, request.json())));
            case "GET /merge_requests/N" -> Front.Answer.of(200, pull(find(pulls, numbers.get(0))));
            // A pipeline and its job have their merge request's number.
            case "GET /pipelines/N/jobs" ->
                list(
                        request,
                        Stream.of(Json.object(
                                "id", numbers.get(0), "name", "tests", "status", "failed", "allow_failure", false)));
            case "GET /jobs/N/trace" ->
                Front.Answer.of(200, longLog(failedCommits.get(head(find(pulls, numbers.get(0))))));
            default -> throw new AssertionError("the stand-in has no such route");
        };
    }

    private Front.Answer aboutIssues(Front.Request request, String call, List<Long> numbers) {
        return switch (call) {
            case "GET /issues" ->
                list(
                        request,
                        issues.stream()
                                .filter(issue -> issue.labelled && issue.state.equals("open"))
                                .map(GitLabStandIn::issue));
            case "GET /issues/N" ->
                issues.stream()
                        .filter(issue -> issue.number == numbers.get(0))
                        .findFirst()
                        .map(found -> Front.Answer.of(200, issue(found)))
                        .orElse(Front.Answer.of(404, Json.object("message", "404 Not found")));
            default ->
                list(
                        request,
                        find(issues, numbers.get(0)).notes.stream()
                                .filter(note -> note.event != null && note.event.endsWith("labeled"))
                                .map(note -> Json.object(
                                        "id",
                                        note.id,
                                        "user",
                                        user(note.by),
                                        "created_at",
                                        note.at.toString(),
                                        "label",
                                        Json.object("name", LABEL),
                                        "action",
                                        note.event.equals("labeled") ? "add" : "remove")));
        };
    }

    private Item open(String source, JsonNode body) {
        assertThat(body.path("target_project_id").asInt(id(source))).isEqualTo(id(PROJECT));
        assertThat(body.path("target_branch").asText()).isEqualTo("main");
        return addPull(
                source,
                body.path("source_branch").asText(),
                body.path("title").asText(),
                body.path("description").asText());
    }

    private Front.Answer list(Front.Request request, Stream<? extends JsonNode> entries) {
        return page(
                request,
                entries,
                some -> Front.Answer.of(200, Json.object("v", some).path("v")));
    }

    private static int id(String project) {
        return project.equals(PROJECT) ? 1 : 2;
    }

    private static ObjectNode issue(Item issue) {
        return Json.object(
                "iid",
                issue.number,
                "title",
                issue.title,
                "description",
                issue.text,
                "author",
                user(issue.by),
                "state",
                state(issue),
                "labels",
                issue.labelled ? List.of(LABEL) : List.of(),
                "updated_at",
                issue.updatedAt.toString());
    }

    private ObjectNode pull(Item pull) {
        String commit = head(pull);
        return Json.object(
                "iid",
                pull.number,
                "web_url",
                front().origin() + "/" + PROJECT + "/-/merge_requests/" + pull.number,
                "state",
                state(pull),
                "sha",
                commit,
                "target_branch",
                "main",
                "source_project_id",
                id(pull.source),
                "has_conflicts",
                conflicts(pull),
                "head_pipeline",
                Json.object(
                        "id",
                        pull.number,
                        "project_id",
                        1,
                        "sha",
                        commit,
                        "ref",
                        pull.branch,
                        "status",
                        failedCommits.containsKey(commit) ? "failed" : "success"));
    }

    private static ObjectNode note(Note note) {
        ObjectNode plain = Json.object(
                "id",
                note.id,
                "author",
                user(note.by),
                "system",
                note.event != null,
                "updated_at",
                note.at.toString(),
                "body",
                note.event == null ? note.text : "changed the description");
        return note.file == null
                ? plain
                : Json.with(
                        plain,
                        "type",
                        "DiffNote",
                        "position",
                        Json.object("new_path", note.file, "new_line", 1, "old_line", null));
    }

    private static String state(Item item) {
        return item.state.equals("open") ? "opened" : item.state;
    }

    private static ObjectNode user(Person person) {
        return Json.object("id", IDS.get(person), "username", person.login());
    }

    @Override
    long nextNumber(boolean pull) {
        return (pull ? pulls : issues).size() + 1L;
    }

    @Override
    public String kind() {
        return "gitlab";
    }
}
