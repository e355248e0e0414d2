package dev.coppice.orchestrator.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.BatchRequest;
import dev.coppice.orchestrator.api.ChannelTestJson;
import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.DeliveryFailureJson;
import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.LandingsRequest;
import dev.coppice.orchestrator.api.OpenJson;
import dev.coppice.orchestrator.api.QueueJson;
import dev.coppice.orchestrator.api.ReplyRequest;
import dev.coppice.orchestrator.api.ScheduleJson;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.ScoreboardRowJson;
import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.ShellVariablesRequest;
import dev.coppice.orchestrator.api.SignInCode;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TemplateJson;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The routes of the HTTP API. */
public record ApiClient(ServerConnection connection) {
    private static final Pattern ID = Pattern.compile("\\d{1,15}(\\.\\d{1,6})?");
    private static final int PAGE = 200;

    /** A piece of a log. {@code ended} says that nothing will follow it. */
    public record LogPart(String text, long offset, long next, boolean ended) {}

    /** Checked here, since it becomes part of a request line. */
    private static String id(String typed) {
        if (!ID.matcher(typed).matches()) {
            throw Refusal.badInput("'" + TerminalText.line(typed, 40)
                    + "' is not an id; give a task (12) or an attempt (12.1) from `coppice list`");
        }
        return typed;
    }

    public static boolean hasEnded(TaskJson task, String id) {
        return id.contains(".") ? task.named(id).stream().allMatch(AttemptJson::ended) : task.ended();
    }

    private HttpResponse get(String route) {
        return connection.send("GET", route, null);
    }

    private HttpResponse post(String route) {
        return connection.send("POST", route, null);
    }

    private ShellVariablesRequest environment() {
        return new ShellVariablesRequest(connection.wantedVariables());
    }

    /** Signs a browser in, and opens the page at {@code path}. */
    public String signInUrl(String path) {
        ServerInfo server = connection.server();
        return server.url() + path + "?token=" + server.token();
    }

    /** Unlike {@link #signInUrl}, it may stand in a command line. */
    public String singleUseUrl() {
        return connection.server().url() + "/?code="
                + post("/sign-in-codes").as(SignInCode.class).code();
    }

    public TaskJson add(TaskRequest request) {
        return connection.submitOnce("/tasks", request).as(TaskJson.class);
    }

    public List<TaskJson> addAll(BatchRequest request) {
        return List.of(connection.submitOnce("/batches", request).as(TaskJson[].class));
    }

    public TaskJson reply(String id, ReplyRequest request) {
        return connection.submit("/tasks/" + id(id) + "/reply", request).as(TaskJson.class);
    }

    public TaskJson accept(String id, AcceptRequest request) {
        return connection.submit("/tasks/" + id(id) + "/accept", request).as(TaskJson.class);
    }

    public LandingBatchJson acceptAll(List<String> ids, AcceptRequest options) {
        return connection.submit("/landings", new LandingsRequest(ids, options)).as(LandingBatchJson.class);
    }

    public LandingBatchJson landing(String id) {
        return get("/landings/" + id(id)).as(LandingBatchJson.class);
    }

    public TaskJson resolve(String id, @Nullable String into) {
        return connection
                .submit("/tasks/" + id(id) + "/resolve?" + intoParameter(into), environment())
                .as(TaskJson.class);
    }

    public TaskJson attach(String id) {
        return connection.submit("/tasks/" + id(id) + "/attach", environment()).as(TaskJson.class);
    }

    /** As JSON that only {@code coppice shell} reads. */
    public String sandbox(String id) {
        return get("/tasks/" + id(id) + "/sandbox").text();
    }

    public OpenJson open(String id) {
        return post("/tasks/" + id(id) + "/open").as(OpenJson.class);
    }

    public TaskJson discard(String id) {
        return post("/tasks/" + id(id) + "/discard").as(TaskJson.class);
    }

    public CleanJson clean() {
        return post("/clean").as(CleanJson.class);
    }

    public QueueJson pause() {
        return post("/queue/pause").as(QueueJson.class);
    }

    public QueueJson resume() {
        return connection.send("POST", "/queue/resume", environment()).as(QueueJson.class);
    }

    public List<ScheduleJson> schedules() {
        return List.of(get("/schedules").as(ScheduleJson[].class));
    }

    public ScheduleJson addSchedule(ScheduleRequest request) {
        return connection.submit("/schedules", request).as(ScheduleJson.class);
    }

    public ScheduleJson removeSchedule(String id) {
        return connection.send("DELETE", "/schedules/" + id(id), null).as(ScheduleJson.class);
    }

    public FleetJson workers() {
        return get("/workers").as(FleetJson.class);
    }

    public FleetJson.Enrolment addWorker(String name) {
        return connection
                .submit("/workers", new FleetJson.Enrolment(name, null))
                .as(FleetJson.Enrolment.class);
    }

    public FleetJson revokeWorker(String name) {
        return connection
                .submit("DELETE", "/workers/" + URLEncoder.encode(name, UTF_8), null)
                .as(FleetJson.class);
    }

    public void handOverVariables() {
        connection.send("POST", "/environment", environment());
    }

    public List<TemplateJson> templates() {
        return List.of(get("/templates").as(TemplateJson[].class));
    }

    public TaskJson task(String id) {
        return get("/tasks/" + id(id)).as(TaskJson.class);
    }

    /** The task once {@code id} has ended, or as it is after a while. */
    public TaskJson taskAfterWaiting(String id) {
        return get("/tasks/" + id(id) + "?wait=true").as(TaskJson.class);
    }

    /** Newest first. */
    public List<TaskJson> tasks(int limit) {
        return tasks(limit, null, false);
    }

    /** Those of one repository, if it is named, and with {@code needsMe} only those that wait for the user. */
    public List<TaskJson> tasks(int limit, @Nullable String repo, boolean needsMe) {
        String filter =
                (repo == null ? "" : "&repo=" + URLEncoder.encode(repo, UTF_8)) + (needsMe ? "&needsMe=true" : "");
        List<TaskJson> tasks = new ArrayList<>();
        while (tasks.size() < limit) {
            String before = tasks.isEmpty()
                    ? ""
                    : "&before=" + tasks.get(tasks.size() - 1).id();
            int wanted = Math.min(PAGE, limit - tasks.size());
            TaskJson[] page = get("/tasks?limit=" + wanted + before + filter).as(TaskJson[].class);
            Collections.addAll(tasks, page);
            if (page.length < wanted) {
                break;
            }
        }
        return tasks;
    }

    public TaskJson cancel(String id) {
        return post("/tasks/" + id(id) + "/cancel").as(TaskJson.class);
    }

    public TaskJson retry(String id) {
        return connection.submit("/tasks/" + id(id) + "/retry", environment()).as(TaskJson.class);
    }

    public LogPart log(String id, long offset, boolean raw, boolean wait) {
        HttpResponse response = get("/tasks/" + id(id) + "/log?offset=" + offset + "&raw=" + raw + "&wait=" + wait);
        return new LogPart(
                response.text(),
                Long.parseLong(response.header("coppice-offset")),
                Long.parseLong(response.header("coppice-next-offset")),
                response.header("coppice-ended").equals("true"));
    }

    public ComparisonJson comparison(String id) {
        return get("/tasks/" + id(id) + "/comparison").as(ComparisonJson.class);
    }

    public List<ScoreboardRowJson> scoreboard() {
        return List.of(get("/scoreboard").as(ScoreboardRowJson[].class));
    }

    /** The patch goes to {@code sink}. */
    public HttpResponse diff(
            String id, @Nullable String against, @Nullable String into, boolean stat, OutputStream sink) {
        return connection.download(
                "/tasks/" + id(id) + "/diff?stat=" + stat + "&against=" + (against == null ? "" : id(against)) + "&"
                        + intoParameter(into),
                sink);
    }

    private static String intoParameter(@Nullable String branch) {
        return branch == null ? "" : "into=" + URLEncoder.encode(branch, UTF_8);
    }

    /** Hands over the user's variables first, so that a corrected one is what gets tested. */
    public List<ChannelTestJson> testChannels() {
        handOverVariables();
        return List.of(post("/notifications/test").as(ChannelTestJson[].class));
    }

    public List<DeliveryFailureJson> deliveryFailures() {
        return List.of(get("/notifications/failures").as(DeliveryFailureJson[].class));
    }

    public List<DoctorFinding> doctor() {
        return List.of(connection.send("POST", "/doctor", environment()).as(DoctorFinding[].class));
    }
}
