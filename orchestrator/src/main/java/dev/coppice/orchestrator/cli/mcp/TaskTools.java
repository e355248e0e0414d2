package dev.coppice.orchestrator.cli.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ReplyRequest;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.client.PollDelay;
import dev.coppice.orchestrator.cli.input.RepositoryFinder;
import dev.coppice.orchestrator.cli.render.ComparisonReport;
import dev.coppice.orchestrator.cli.render.StyledText;
import dev.coppice.orchestrator.cli.render.TaskListReport;
import dev.coppice.orchestrator.cli.render.TaskReport;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The tools of {@code coppice mcp}. They answer in the words of the commands, and none lands anything. */
final class TaskTools {
    /**
     * An allow-list, so that a new option stays out until someone has thought about it. Nothing here may widen the
     * sandbox or land a result. A template could do both.
     */
    private static final Set<String> TASK_OPTIONS = Set.of(
            ("repo title base dirty after agents attempts effort plan setup check repair evidenceRuns review budget stall"
                            + " maxCost priority")
                    .split(" "));

    /** Less than the minute after which some clients give up on a call. */
    private static final int WAIT_SECONDS = 45;

    private static final ToolArgument ID = ToolArgument.requiredText("id", "A task (12) or an attempt (12.1).");
    private static final ToolArgument OFFSET =
            ToolArgument.wholeNumber("offset", 0, Integer.MAX_VALUE, "The byte to start at, as a cut answer names it.");

    private TaskTools() {}

    static List<TaskTool> all() {
        return List.of(add(), list(), show(), await(), log(), diff(), compare(), reply(), cancel());
    }

    private static TaskTool add() {
        List<ToolArgument> arguments = Stream.concat(
                        Stream.of(ToolArgument.requiredText(
                                "prompt", "What the agent should do. It sees nothing of your conversation.")),
                        OptionField.of(TaskRequest.class).stream()
                                .filter(field -> TASK_OPTIONS.contains(field.name()))
                                .map(ToolArgument::of))
                .toList();
        String description = "Queue a task for a sandboxed coding agent, and return its id at once. The work goes on a"
                + " branch of its own. The sandbox is the user's default, and nothing is landed.";
        return new TaskTool("add_task", description, false, arguments, (client, given) -> {
            ObjectNode fields = given.deepCopy();
            fields.put("repo", folder(given).toString());
            fields.putPOJO("environment", client.connection().wantedVariables());
            TaskJson task = client.add(Json.MAPPER.convertValue(fields, TaskRequest.class));
            return page(given, "show_task", terminal -> {
                terminal.result("Queued task " + task.id() + ": " + task.title());
                new TaskReport(terminal).warn(List.of(task));
            });
        });
    }

    private static TaskTool list() {
        List<ToolArgument> arguments = List.of(
                ToolArgument.wholeNumber("limit", 1, 200, "The most tasks to list (default: 30)."),
                ToolArgument.optional("repo", String.class, "Only the tasks of the repository that holds this folder."),
                ToolArgument.optional("needsMe", Boolean.class, "Only those that wait for the user."),
                OFFSET);
        return new TaskTool("list_tasks", "List tasks, newest first.", true, arguments, (client, given) -> {
            List<TaskJson> tasks = client.tasks(
                    given.path("limit").asInt(30),
                    given.has("repo") ? RepositoryFinder.of(folder(given)) : null,
                    given.path("needsMe").asBoolean());
            return page(
                    given,
                    "list_tasks",
                    terminal -> terminal.result(tasks.isEmpty() ? "No tasks." : TaskListReport.of(tasks)));
        });
    }

    private static TaskTool show() {
        String description = "Show a task: each attempt's state, branch, check, cost and final message.";
        return new TaskTool(
                "show_task",
                description,
                true,
                List.of(ID, OFFSET),
                (client, given) -> report(client.task(id(given)), given));
    }

    private static TaskTool await() {
        ToolArgument timeout = ToolArgument.wholeNumber(
                "timeoutSeconds", 0, 3600, "The longest to wait (default: " + WAIT_SECONDS + ").");
        String description = "Wait until a task has ended, then show it. If it still runs at the timeout, call again.";
        return new TaskTool(
                "wait_task",
                description,
                true,
                List.of(ID, timeout),
                (client, given) -> reportAtEnd(client, client.task(id(given)), given));
    }

    private static TaskTool log() {
        String description = "Read an attempt's log: its end, or with an offset, from that byte on.";
        return new TaskTool("show_log", description, true, List.of(ID, OFFSET), (client, given) -> {
            long wanted = given.path("offset").asLong(-ToolOutputPage.MOST_BYTES);
            ApiClient.LogPart part = client.log(id(given), wanted, false, false);
            ToolOutputPage page = new ToolOutputPage(part.offset(), part.offset());
            byte[] bytes = part.text().getBytes(UTF_8);
            page.write(bytes, 0, bytes.length);
            String text = page.text("show_log");
            return wanted < 0 && part.offset() > 0
                    ? "[From byte " + part.offset() + ". For the start, call show_log with offset 0.]\n" + text
                    : text.isEmpty() ? "The log is empty." : text;
        });
    }

    private static TaskTool diff() {
        List<ToolArgument> arguments = List.of(
                ID,
                ToolArgument.optional("against", String.class, "Another attempt, to compare with instead."),
                ToolArgument.optional("stat", Boolean.class, "Only a line for each file."),
                OFFSET);
        String description = "Read, as a patch, what accepting an attempt would give its target branch.";
        return new TaskTool("show_diff", description, true, arguments, (client, given) -> {
            ToolOutputPage page = new ToolOutputPage(given.path("offset").asLong());
            client.diff(
                    id(given),
                    given.path("against").textValue(),
                    null,
                    given.path("stat").asBoolean(),
                    page);
            String text = page.text("show_diff");
            return text.isEmpty() ? "No changes." : text;
        });
    }

    private static TaskTool compare() {
        String description = "Rank a task's attempts on the evidence of its check, and show them side by side.";
        return new TaskTool("compare_attempts", description, true, List.of(ID, OFFSET), (client, given) -> {
            StyledText text = new ComparisonReport(client.comparison(id(given)), new StyledText(false)).write();
            return page(given, "compare_attempts", terminal -> terminal.resultPart(text.toString()));
        });
    }

    private static TaskTool reply() {
        List<ToolArgument> arguments = List.of(
                ID,
                ToolArgument.optional("text", String.class, "What the agent should do next."),
                ToolArgument.optional("approve", Boolean.class, "Carry out the attempt's plan."));
        String description = "Give an attempt another turn, in the same conversation and on the same branch.";
        return new TaskTool("reply_to_task", description, false, arguments, (client, given) -> {
            ReplyRequest reply = new ReplyRequest(
                    given.path("text").textValue(),
                    given.path("approve").asBoolean(),
                    client.connection().wantedVariables(),
                    true);
            return "Queued a turn for "
                    + client.reply(id(given), reply).named(id(given)).get(0).id() + ".";
        });
    }

    private static TaskTool cancel() {
        String description = "Stop a task or one attempt. The work so far stays on its branch.";
        return new TaskTool(
                "cancel_task",
                description,
                false,
                List.of(ID),
                (client, given) -> reportAtEnd(client, client.cancel(id(given)), given));
    }

    private static String id(JsonNode given) {
        return given.path("id").asText();
    }

    /** The server has another working directory. */
    private static Path folder(JsonNode given) {
        String repo = given.path("repo").asText();
        if (repo.contains("\0")) {
            throw Refusal.badInput("repo has a NUL character; give a folder's path");
        }
        return Path.of(repo).toAbsolutePath();
    }

    private static String reportAtEnd(ApiClient client, TaskJson known, JsonNode given) {
        long patience = Duration.ofSeconds(given.path("timeoutSeconds").asInt(WAIT_SECONDS))
                .toNanos();
        long began = System.nanoTime();
        TaskJson task = known;
        // The probe keeps a wait from starting a server that the user has stopped.
        while (!ApiClient.hasEnded(task, id(given))
                && System.nanoTime() - began < patience
                && client.connection().probe().isPresent()) {
            task = client.task(id(given));
            PollDelay.millis(ApiClient.hasEnded(task, id(given)) ? 0 : 250);
        }
        return report(task, given)
                + (ApiClient.hasEnded(task, id(given)) ? "" : "\n[It has not ended yet. Call wait_task to wait more.]");
    }

    private static String report(TaskJson task, JsonNode given) {
        return page(given, "show_task", terminal -> new TaskReport(terminal).full(task, id(given)));
    }

    /** The page that the arguments ask for, of what a command would print. */
    private static String page(JsonNode given, String howToGoOn, Consumer<Terminal> printer) {
        ToolOutputPage page = new ToolOutputPage(given.path("offset").asLong());
        printer.accept(new Terminal(page, page, false));
        return page.text(howToGoOn);
    }
}
