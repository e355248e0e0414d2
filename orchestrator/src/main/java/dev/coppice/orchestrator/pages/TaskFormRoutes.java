package dev.coppice.orchestrator.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TemplateJson;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.schedule.ScheduleService;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.TaskFormPage;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.AmountFormat;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The form that adds a task, and adds or edits a schedule. When it is refused, it comes back as it was typed. */
public record TaskFormRoutes(
        TaskQueries tasks,
        Submissions submissions,
        ScheduleService schedules,
        ConfigLoader settings,
        UserEnvironment user)
        implements RouteGroup {
    /** The field that names one filling of the form. */
    private static final String ONCE = "once";

    private static final List<String> PRESET = List.of("budget", "setup", "check", "evidenceRuns");

    @Override
    public void mount(Router router) {
        router.get("/tasks/new").handler(PageResponse.from(context -> empty(false)));
        router.post("/tasks").handler(PageRoutes.form()).handler(PageResponse.from(this::addTask));
        router.get("/schedules/new").handler(PageResponse.from(context -> empty(true)));
        router.post("/schedules").handler(PageRoutes.form()).handler(PageResponse.from(this::addSchedule));
        router.get("/schedules/:id/edit").handler(PageResponse.from(context -> edit(context.pathParam("id"))));
        router.post("/schedules/:id").handler(PageRoutes.form()).handler(PageResponse.from(this::replaceSchedule));
        router.get("/presets")
                .handler(PageResponse.from(context -> new PageResponse.Data(
                        presets(context.request().getParam("repo", "").strip()))));
    }

    private PageResponse empty(boolean scheduled) {
        List<String> latestRepo = tasks.recentRepos().stream().limit(1).toList();
        return PageResponse.ok(PageRenderer.form(form(
                scheduled,
                null,
                Map.of("repo", latestRepo, ONCE, List.of(UUID.randomUUID().toString())),
                null)));
    }

    private PageResponse edit(String id) {
        return PageResponse.ok(PageRenderer.form(form(true, id, TaskFormPrefill.of(schedules.request(id)), null)));
    }

    /** What the empty fields of a task in this repository will be. */
    private Map<String, String> presets(String repo) {
        Map<String, Object> values = new HashMap<>(RecordFields.values(settings.latest()));
        try {
            EnteredFolder.at(EnteredFolder.expand(repo, settings.folders().home()))
                    .ifPresent(folder -> values.putAll(folder.settings()));
        } catch (Refusal unreadable) {
            // Sending the form says what is wrong with the file.
            return Map.of();
        }
        values.keySet().retainAll(PRESET);
        return values.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        preset -> preset.getValue() instanceof Duration time
                                ? AmountFormat.duration(time)
                                : preset.getValue().toString()));
    }

    private PageResponse addTask(RoutingContext context) {
        return save(context, false, form -> {
            TaskRequest request = form.request();
            String once = form.page().value(ONCE);
            // Sent again unchanged, it is the same task. Changed, it is a new one.
            String key = once.isEmpty()
                    ? null
                    : "form-" + UUID.nameUUIDFromBytes((once + Json.write(request)).getBytes(UTF_8));
            return "/tasks/" + submissions.submitOnce(request, key).id();
        });
    }

    private PageResponse addSchedule(RoutingContext context) {
        return save(
                context,
                true,
                form -> "/schedules?saved=" + schedules.addOnce(form.schedule()).id());
    }

    private PageResponse replaceSchedule(RoutingContext context) {
        String id = context.pathParam("id");
        return save(context, true, form -> {
            ScheduleRequest stored = schedules.request(id);
            TaskFormReader shown = new TaskFormReader(form(true, id, TaskFormPrefill.of(stored), null), form.home());
            ScheduleRequest typed = form.schedule();
            schedules.replace(
                    id,
                    new ScheduleRequest(typed.cron(), typed.zone(), form.edited(requireNonNull(stored.task()), shown)));
            return "/schedules?saved=" + id;
        });
    }

    /** {@code store} returns the page to go to. */
    private PageResponse save(RoutingContext context, boolean scheduled, Function<TaskFormReader, String> store) {
        MultiMap fields = context.request().formAttributes();
        Map<String, List<String>> typed =
                fields.names().stream().collect(Collectors.toMap(name -> name, fields::getAll));
        String editing = context.pathParam("id");
        try {
            TaskFormReader form = new TaskFormReader(
                    form(scheduled, editing, typed, null), settings.folders().home());
            requireOneRepository(form.request());
            return new PageResponse.SeeOther(store.apply(form));
        } catch (Refusal refusal) {
            return new PageResponse.Page(
                    refusal.kind().status(),
                    PageRenderer.form(
                            form(scheduled, editing, typed, refusal.message().forPages())));
        }
    }

    /** A task runs in the repository of the one that it follows. On the command line, the other is just where the user stands. */
    private void requireOneRepository(TaskRequest request) {
        if (request.after() == null || request.repo() == null) {
            return;
        }
        Path followed = tasks.task(request.after()).source().repo();
        if (EnteredFolder.at(request.repo())
                .filter(named -> named.root().equals(followed) || named.folder().equals(followed))
                .isEmpty()) {
            throw Refusal.badInput("task " + request.after() + " is in another repository, " + followed
                    + "; put that in “Repository”, or empty “After”");
        }
    }

    private TaskFormPage form(
            boolean scheduled, @Nullable String editing, Map<String, List<String>> typed, @Nullable String error) {
        return new TaskFormPage(
                scheduled,
                editing,
                typed,
                agents(typed.getOrDefault("agent", List.of())),
                new TaskTemplates(settings)
                        .list().stream().map(TaskFormRoutes::template).toList(),
                tasks.recentRepos(),
                TaskFormReader.labels(),
                TaskFormReader.fields(TaskRequest.class),
                TaskFormReader.fields(ImproveRequest.class),
                error);
    }

    /** Those that are installed or ticked. With workers it is all, since their programs cannot be looked up from here. */
    private List<TaskFormPage.Agent> agents(List<String> ticked) {
        Config config = settings.latest();
        String path = user.variables().getOrDefault("PATH", "") + ":" + ProgramFinder.SYSTEM_PATH;
        return config.agents().entrySet().stream()
                .filter(agent -> config.fleet() != null
                        || ticked.contains(agent.getKey())
                        || ProgramFinder.find(
                                        agent.getValue()
                                                .program(settings.folders().home()),
                                        path)
                                .isPresent())
                .map(agent ->
                        new TaskFormPage.Agent(agent.getKey(), agent.getValue().takesModel()))
                .toList();
    }

    private static TaskFormPage.Template template(TemplateJson template) {
        return new TaskFormPage.Template(
                template.name(),
                template.description(),
                template.parameters().stream()
                        .map(parameter -> new TaskFormPage.Parameter(
                                parameter.name(), parameter.description(), parameter.defaultValue()))
                        .toList());
    }
}
