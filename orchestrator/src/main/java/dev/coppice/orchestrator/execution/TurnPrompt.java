package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.Turn;
import dev.coppice.orchestrator.task.TurnInstruction;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.ServiceSpec;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words each turn's instruction for the agent. */
final class TurnPrompt {
    private static final String PLAN_ONLY =
            "Do not change any file yet: changes are thrown away. Study the code, and end with a plan"
                    + " for the user to approve, complete in your last message.";

    private static final String COMMIT_MESSAGE =
            "If you change any file, end your last message with a commit message for the whole change,"
                    + " in the style of this repository's `git log`, in a code block that opens with ```commit.";

    private TurnPrompt() {}

    /** {@code remembers} if the agent resumes its own conversation, and so knows all that came before. */
    static String of(Assignment assignment, AgentDefinition agent, boolean remembers) {
        Attempt attempt = assignment.attempt();
        TurnInstruction instruction = purpose(attempt).instruction();
        String original = requireNonNullElse(attempt.choice().script(), assignment.prompt());
        List<String> replies = replies(attempt.turns());
        if (agent.script()) {
            return replies.isEmpty() ? original : replies.get(replies.size() - 1);
        }
        List<String> parts = new ArrayList<>();
        if (!remembers || instruction.kind() == TurnKind.TASK) {
            parts.add(original);
            Optional.ofNullable(assignment.loopPrompt()).ifPresent(parts::add);
            services(assignment.project()).ifPresent(parts::add);
        }
        if (!remembers && instruction.kind() != TurnKind.TASK) {
            parts.addAll(recap(attempt));
        }
        parts.addAll(request(assignment.options(), attempt));
        if (attempt.turn().instruction().kind() == TurnKind.RESUME) {
            parts.add(
                    "Your last run was cut short, through no fault of yours. What you had done is in the working tree. Go on from there.");
        }
        if (instruction.planOnly() && !assignment.isThrowaway()) {
            parts.add(PLAN_ONLY);
        } else if (!assignment.isThrowaway()
                && assignment.loopPrompt() == null
                && requireNonNullElse(agent.format(), StreamFormat.TEXT) != StreamFormat.TEXT) {
            parts.add(COMMIT_MESSAGE);
        }
        return requireNonNullElse(agent.promptPrefix(), "") + String.join("\n\n", parts);
    }

    private static Optional<String> services(WorkingFoldersAndServices project) {
        return Optional.of(project.services().stream().map(ServiceSpec::name).collect(Collectors.joining(", ")))
                .filter(names -> !names.isEmpty())
                .map(names -> "These services of .coppice.yaml are running, with their logs in " + SandboxPaths.SERVICES
                        + ": " + names + ". Do not stop or restart them, since that ends your run.");
    }

    /** The latest turn, or the one that it resumes. */
    private static Turn purpose(Attempt attempt) {
        return attempt.turns().stream()
                .filter(turn -> turn.instruction().kind() != TurnKind.RESUME)
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    /** The check that the latest turn is to repair. */
    static Optional<CheckResult> failedCheck(Attempt attempt) {
        TurnInstruction instruction = purpose(attempt).instruction();
        return instruction.kind() == TurnKind.REPAIR && !instruction.hasFindings()
                ? latest(attempt, Findings::check)
                : Optional.empty();
    }

    private static <T> Optional<T> latest(Attempt attempt, Function<Findings, @Nullable T> part) {
        return attempt.turns().stream()
                .flatMap(turn -> Stream.ofNullable(part.apply(turn.findings())))
                .reduce((earlier, later) -> later);
    }

    private static List<String> replies(List<Turn> turns) {
        return turns.stream()
                .map(Turn::instruction)
                .filter(instruction -> instruction.kind().byUser())
                .map(TurnInstruction::text)
                .filter(text -> !text.isBlank())
                .toList();
    }

    private static List<String> recap(Attempt attempt) {
        List<String> parts = new ArrayList<>();
        replies(attempt.turns().subList(0, attempt.turns().indexOf(purpose(attempt))))
                .forEach(text -> parts.add("The user added:\n" + text));
        String last = latest(attempt, Findings::finalMessage).orElse(null);
        parts.add("You have worked on this before; any changes are in the working tree."
                + (last == null ? "" : " Your last message was:\n" + last));
        return parts;
    }

    private static List<String> request(TaskOptions options, Attempt attempt) {
        TurnInstruction instruction = purpose(attempt).instruction();
        String text = instruction.text();
        CheckResult check = failedCheck(attempt).orElse(null);
        return switch (instruction.kind()) {
            case TASK, RESUME, ATTACH -> List.of();
            case REPLY, MERGE -> List.of(text);
            case APPROVAL -> List.of(("Your plan is approved. Carry it out now.\n\n" + text).strip());
            case REPAIR ->
                instruction.hasFindings()
                        ? List.of(
                                "An independent reviewer found these faults in your work. Fix those that are real, and say why any is not.\n\n"
                                        + text)
                        : List.of("The check `" + options.request().check()
                                + "` fails on your work. Fix the cause, without weakening the check."
                                + (check == null
                                        ? ""
                                        : " It exited with code " + check.exitCode() + ", and its output ended:\n\n"
                                                + check.output()));
        };
    }
}
