package dev.coppice.orchestrator.pages;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.webui.view.LoopView;
import dev.coppice.webui.view.PageFormat;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.webui.view.TaskView;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a loop into its chart and table. */
final class LoopViews {
    private LoopViews() {}

    static @Nullable LoopView of(TaskJson task) {
        ImproveJson improve = task.improve();
        ImproveJson.Best best = task.best();
        if (improve == null || best == null) {
            return null;
        }
        List<LoopView.Mark> marks = new ArrayList<>();
        if (best.baseline() != null) {
            marks.add(new LoopView.Mark(
                    0, "", StateBadge.BASE, best.baseline(), ImproveJson.number(best.baseline()), "", ""));
        }
        for (AttemptJson attempt : task.attempts()) {
            ImproveJson.Experiment experiment = attempt.experiment();
            if (experiment != null) {
                marks.add(new LoopView.Mark(
                        experiment.round(),
                        attempt.id(),
                        StateBadge.of(task.standingOf(attempt)),
                        experiment.value(),
                        experiment.value() == null ? "" : ImproveJson.number(experiment.value()),
                        TerminalText.plain(Stream.of(experiment.summary(), requireNonNullElse(experiment.reason(), ""))
                                .filter(text -> !text.isEmpty())
                                .collect(Collectors.joining(" · "))),
                        "/tasks/" + attempt.id() + (attempt.commit() == null ? "#opened" : "/diff")));
            }
        }
        return new LoopView(
                improve.metric(),
                improve.direction().equals("maximize"),
                improve.round(),
                improve.rounds(),
                best.describe(),
                marks);
    }

    /** Who makes its experiments, and those of its limits that are set. */
    static List<TaskView.Setting> settings(LoopGoal goal) {
        List<TaskView.Setting> settings = new ArrayList<>();
        settings.add(new TaskView.Setting(
                "Each round",
                goal.choices().stream()
                        .collect(Collectors.groupingBy(LoopViews::agent, LinkedHashMap::new, Collectors.counting()))
                        .entrySet()
                        .stream()
                        .map(agent -> (agent.getValue() > 1 ? agent.getValue() + " × " : "") + agent.getKey())
                        .collect(Collectors.joining(", "))));
        if (goal.target() != null) {
            settings.add(new TaskView.Setting("Target", ImproveJson.number(goal.target())));
        }
        if (goal.total() != null) {
            settings.add(new TaskView.Setting("Total time", PageFormat.duration(goal.total())));
        }
        if (goal.patience() != null) {
            settings.add(new TaskView.Setting("Patience", PageFormat.count(goal.patience(), "round")));
        }
        if (goal.minGain().signum() > 0) {
            String gain = goal.minGain()
                    .movePointRight(goal.relative() ? 2 : 0)
                    .stripTrailingZeros()
                    .toPlainString();
            settings.add(new TaskView.Setting("Minimum gain", gain + (goal.relative() ? "%" : "")));
        }
        if (goal.samples() > 1) {
            settings.add(new TaskView.Setting("Samples", Integer.toString(goal.samples())));
        }
        if (!goal.protect().isEmpty()) {
            settings.add(new TaskView.Setting("Protected paths", String.join(", ", goal.protect())));
        }
        return settings;
    }

    private static String agent(ChosenAgentAndModel choice) {
        return TerminalText.plain(requireNonNullElse(choice.label(), choice.agent()))
                + (choice.model() == null ? "" : ":" + choice.model())
                + (choice.effort() == null ? "" : " (" + choice.effort() + ")");
    }
}
