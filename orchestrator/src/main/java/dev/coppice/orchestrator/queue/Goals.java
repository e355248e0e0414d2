package dev.coppice.orchestrator.queue;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.Checks;
import dev.coppice.orchestrator.task.Contender;
import dev.coppice.orchestrator.task.Goal;
import dev.coppice.orchestrator.task.Source;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks what a request asks of a loop. */
final class Goals {
    private static final int USUAL_ROUNDS = 20;
    private static final int MOST_EXPERIMENTS = 1000;
    private static final int MOST_SAMPLES = 99;
    private static final int MOST_PATTERNS = 200;
    private static final Pattern GAIN = Pattern.compile("(\\d{0,15}\\.?\\d{1,15}(?:[eE]-?\\d{1,2})?) ?(%?)");

    private Goals() {}

    static Goal of(ImproveRequest request, List<Contender> contenders, Path repo) {
        String metric = Inputs.command("the metric", request.metric());
        if (metric == null) {
            throw Refusal.badInput("there is no metric; give a command that prints a number with --metric");
        }
        if (!"minimize".equals(request.direction()) && !"maximize".equals(request.direction())) {
            throw Refusal.badInput("the metric has no direction; give one of --minimize and --maximize");
        }
        int rounds = requireNonNullElse(request.rounds(), USUAL_ROUNDS);
        List<String> protect = requireNonNullElse(request.protect(), List.of());
        Inputs.check(() -> {
            Checks.between(rounds, 1, MOST_EXPERIMENTS / contenders.size(), "the number of rounds");
            Checks.between(request.patience(), 1, MOST_EXPERIMENTS, "patience");
            Checks.between(request.samples(), 1, MOST_SAMPLES, "the number of samples");
            Checks.between(protect.size(), 0, MOST_PATTERNS, "the number of protected patterns");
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
        return new Goal(
                metric,
                "maximize".equals(request.direction()),
                rounds,
                Inputs.duration(request.total(), "total"),
                protect.stream().map(glob -> pattern(glob, repo)).toList(),
                request.target(),
                request.patience(),
                new BigDecimal(gain.group(1)).movePointLeft(relative ? 2 : 0),
                relative,
                requireNonNullElse(request.samples(), 1),
                contenders);
    }

    private static String pattern(String typed, Path repo) {
        String glob = Inputs.text(typed, "a protected pattern", 1000).strip();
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

    static List<String> warnings(Goal goal, Checkout checkout, Source source) throws IOException {
        if (goal.protect().isEmpty()) {
            return List.of(
                    "no path is protected, so the agent could change how it is measured; name the metric's and the check's files with --protect");
        }
        List<String> idle = new ArrayList<>();
        for (String glob : goal.protect()) {
            if (!checkout.hasAny(source, glob)) {
                idle.add(glob);
            }
        }
        return idle.isEmpty()
                ? List.of()
                : List.of("no file of the base, counted from the top of the repository, matches --protect "
                        + TerminalText.firstFew(idle));
    }
}
