package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks what a request asks of a loop. */
final class LoopGoalBuilder {
    private static final int DEFAULT_ROUNDS = 20;

    private static final int MOST_PATTERNS = 200;
    private static final Pattern GAIN = Pattern.compile("(\\d{0,15}\\.?\\d{1,15}(?:[eE]-?\\d{1,2})?) ?(%?)");

    private LoopGoalBuilder() {}

    static LoopGoal of(ImproveRequest request, List<ChosenAgentAndModel> choices, Path repo) {
        String metric = RequestTextRules.command("the metric", request.metric());
        if (metric == null) {
            throw Refusal.badInput(UserMessage.of(
                    "there is no metric; give a command that prints a number with ", MessageTerms.METRIC));
        }
        if (!"minimize".equals(request.direction()) && !"maximize".equals(request.direction())) {
            throw Refusal.badInput("the metric has no direction; give one of --minimize and --maximize");
        }
        int rounds = requireNonNullElse(request.rounds(), DEFAULT_ROUNDS);
        List<String> protect = requireNonNullElse(request.protect(), List.of());
        RequestTextRules.check(() -> {
            ValueRules.between(rounds, 1, ImproveRequest.MOST_EXPERIMENTS / choices.size(), "the number of rounds");
            OptionValidator.check(request);
            ValueRules.between(protect.size(), 0, MOST_PATTERNS, "the number of protected patterns");
        });
        if (request.target() != null && !Double.isFinite(request.target())) {
            throw Refusal.badInput("the target is " + request.target() + "; give a number");
        }
        String typed = requireNonNullElse(request.minGain(), "0").strip();
        Matcher gain = GAIN.matcher(typed);
        if (!gain.matches()) {
            throw Refusal.badInput(
                    "'" + TerminalText.line(typed, 40) + "' is not a minimum gain; write it like 1% or 0.5");
        }
        boolean relative = !gain.group(2).isEmpty();
        return new LoopGoal(
                metric,
                "maximize".equals(request.direction()),
                rounds,
                RequestTextRules.duration(request.total(), "total"),
                protect.stream().map(glob -> pattern(glob, repo)).toList(),
                request.target(),
                request.patience(),
                new BigDecimal(gain.group(1)).movePointLeft(relative ? 2 : 0),
                relative,
                requireNonNullElse(request.samples(), 1),
                choices);
    }

    private static String pattern(String typed, Path repo) {
        String glob = RequestTextRules.text(typed, "a protected pattern", 1000).strip();
        glob = (glob.startsWith(repo + "/") ? glob.substring(repo.toString().length()) : glob)
                .replaceFirst("^\\./", "/")
                .replaceFirst("/+$", "");
        if (glob.isEmpty() || ("/" + glob + "/").contains("/../") || glob.startsWith("//")) {
            throw Refusal.badInput(
                    "'" + TerminalText.line(typed, 80)
                            + "' cannot be protected; give a path or pattern from the top of the repository, such as 'bench/**'");
        }
        return glob;
    }

    static List<String> warnings(LoopGoal goal, UserGitRepository repository, TaskBase source) throws IOException {
        if (goal.protect().isEmpty()) {
            return List.of(
                    "no path is protected, so the agent could change how it is measured; name the metric's and the check's files as protected paths (--protect)");
        }
        List<String> unmatched = new ArrayList<>();
        for (String glob : goal.protect()) {
            if (!repository.hasAny(source, glob)) {
                unmatched.add(glob);
            }
        }
        return unmatched.isEmpty()
                ? List.of()
                : List.of("no file of the base, counted from the top of the repository, matches these protected paths: "
                        + TerminalText.firstFew(unmatched));
    }
}
