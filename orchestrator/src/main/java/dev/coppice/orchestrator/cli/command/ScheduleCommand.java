package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ScheduleJson;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.cli.input.LoopFlags;
import dev.coppice.orchestrator.cli.input.TaskFlags;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.cli.service.ServiceUnit;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Queue a task at set times: schedule add, list or remove.",
            "Example: coppice schedule add --cron '0 2 * * *' --template upgrade-dependencies",
            "`coppice schedule add --help` lists the options of add."
        })
final class ScheduleCommand extends Subcommand {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE d MMM yyyy HH:mm", Locale.ENGLISH);

    @Parameters(index = "0", arity = "0..1", paramLabel = "add|list|remove", description = "The default is list.")
    String action = "list";

    @Parameters(index = "1", arity = "0..1", paramLabel = "ID", description = "The schedule to remove.")
    String id = "";

    @Override
    int run(CommandContext context) {

        switch (action) {
            case "list", "ls" -> list(context, context.client().schedules());
            case "remove", "rm" -> {
                if (!id.matches("\\d{1,15}")) {
                    throw Refusal.badInput("remove needs a schedule's id; `coppice schedule list` shows them");
                }
                ScheduleJson removed = context.client().removeSchedule(id);
                if (json) {
                    context.terminal().json(removed);
                } else {
                    context.terminal().result("Removed schedule " + id + ": " + TerminalText.line(removed.title(), 72));
                }
            }
            default -> throw noSuchAction("schedule", action, "add", "list", "remove");
        }
        return 0;
    }

    private void list(CommandContext context, List<ScheduleJson> schedules) {
        if (json) {
            context.terminal().json(schedules);
        } else if (schedules.isEmpty()) {
            context.terminal().result("There is no schedule. Try: coppice schedule add --cron '0 2 * * *' PROMPT");
        } else {
            context.terminal()
                    .result(schedules.stream().map(ScheduleCommand::describe).collect(Collectors.joining("\n\n")));
        }
    }

    private static String describe(ScheduleJson schedule) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("  When", schedule.cron() + " (" + schedule.zone() + ")"));
        rows.add(List.of("  Repository", TerminalText.line(schedule.repo(), 200)));
        rows.add(List.of("  Next", next(schedule)));
        if (schedule.lastTask() != null) {
            rows.add(List.of("  Last task", schedule.lastTask()));
        }
        if (schedule.lastError() != null) {
            ScheduleJson.Firing last = schedule.firings().get(0);
            rows.add(List.of(
                    "  Last slot", time(schedule, last.slot()) + ", " + last.outcome() + ": " + schedule.lastError()));
        }
        return "Schedule " + schedule.id() + ": " + TerminalText.line(schedule.title(), 72) + "\n"
                + TerminalFormat.table(rows);
    }

    private static String next(ScheduleJson schedule) {
        return schedule.next().stream().map(slot -> time(schedule, slot)).collect(Collectors.joining(", "));
    }

    private static String time(ScheduleJson schedule, Instant slot) {
        return TIME.format(slot.atZone(ZoneId.of(schedule.zone())));
    }

    @Command(description = "Queue a task at set times, and print the schedule's id.")
    static final class Add extends Subcommand {
        @Option(
                names = "--cron",
                paramLabel = "EXPR",
                description = "When: 'minute hour day month weekday', or @daily and the like. It may also stand"
                        + " before the prompt, without --cron.")
        @Nullable
        String cron;

        @Option(
                names = {"--zone", "--tz", "--timezone"},
                paramLabel = "ZONE",
                description = "Such as Europe/Berlin (default: yours).")
        String zone = ZoneId.systemDefault().getId();

        @Mixin
        TaskFlags options = new TaskFlags();

        @Mixin
        LoopFlags goal = new LoopFlags();

        @Parameters(index = "1", arity = "0..1", hidden = true)
        @Nullable
        String promptAfterCron;

        @Override
        void addOptions(CommandSpec spec) {
            goal.addTo(spec);
            options.addTo(spec);
        }

        @Override
        int run(CommandContext context) {
            if (cron == null) {
                cron = options.prompt;
                options.prompt = promptAfterCron;
            } else if (promptAfterCron != null) {
                throw Refusal.badInput("there are two prompts; put the cron expression and the prompt each in quotes");
            }
            if (cron == null || !cron.strip().matches("(?s)[\\d*?@].*")) {
                throw Refusal.badInput("the schedule has no times; give them like --cron '0 2 * * *'");
            }
            TaskRequest task = options.request(context.client(), goal.any() ? goal.request() : null);
            ScheduleJson added = context.client().addSchedule(new ScheduleRequest(cron, zone, task));
            added.warnings().forEach(warning -> context.terminal().progress("warning: " + warning));
            if (json) {
                context.terminal().json(added);
            } else {
                context.terminal().result(added.id());
                context.terminal().progress("Next: " + next(added) + " (" + added.zone() + ")");
                if (!new ServiceUnit(context.folders(), context.environment()).isInstalled()) {
                    context.terminal()
                            .progress("It fires while a server runs. `coppice service install` starts one at login.");
                }
            }
            return 0;
        }
    }
}
