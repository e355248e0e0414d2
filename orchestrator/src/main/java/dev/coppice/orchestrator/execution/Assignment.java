package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.SavedWorkCommitMessage;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.TitleAndBranchNamer;
import dev.coppice.worker.spec.Price;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that a turn takes from its task, and no secret. The machine that runs it adds its own agent, profile and keys.
 *
 * @param id names its folder on the machine that runs it
 * @param commandName such as "metric", if its sandbox is thrown away. After setup, it runs {@code check}, or with none the agent
 * @param carryFrom the attempt whose home and dependencies a command gets if there is no setup
 * @param loopPrompt what an experiment is told of its loop, as {@code variables} tell a script
 */
public record Assignment(
        String id,
        String prompt,
        TaskOptions options,
        Attempt attempt,
        RepositorySpec repository,

        @Nullable String check,
        @Nullable String commandName,
        @Nullable String carryFrom,
        @Nullable String loopPrompt,
        Map<String, String> variables,
        Map<String, Price> prices) {
    /** For an agent's turn. {@link StartCommitResolver} has the last word on where it starts. */
    public static Assignment of(Task task, Attempt attempt, Config config) {

        SavedWork work = attempt.findings().work();
        String start = work == null ? task.baseOf(attempt) : work.commit();

        Optional<Experiment> experiment = task.experiment(attempt);
        return new Assignment(
                attempt.id().toString(),
                task.prompt(),
                task.options(),
                attempt,
                repository(task, attempt, task.baseOf(attempt), start, work, config),

                // An experiment is checked in another sandbox. Its own check serves only repairs.
                experiment.isPresent() && task.options().repair() == 0
                        ? null
                        : task.options().request().check(),
                null,
                null,
                experiment.map(one -> ExperimentPrompt.text(task, one)).orElse(null),
                ExperimentPrompt.variables(task, attempt),
                prices(config));
    }

    static Assignment ofCommand(
            Task task, Attempt attempt, String commit, CommandRunner.Command command, Config config) {
        return new Assignment(
                commandId(attempt.id(), command.name()),
                "",
                task.options(),
                Attempt.queued(attempt.id(), attempt.choice(), false),
                repository(task, attempt, commit, commit, null, config),
                command.script(),
                command.name(),
                command.forEvidence() ? attempt.id().toString() : null,
                null,
                Map.of(),
                Map.of());
    }

    /** For an agent of which only the last message is kept. */
    static Assignment ofQuestion(Task task, CommandRunner.Question question, Config config) {
        Attempt attempt = Attempt.queued(task.attempts().get(0).id(), question.agent(), true);
        String base = task.source().base();
        return new Assignment(
                commandId(attempt.id(), question.name()),
                question.prompt(),
                task.options(),
                attempt,
                repository(task, attempt, base, base, null, config).showing(question.commits()),
                null,
                question.name(),
                null,
                null,
                Map.of(),
                prices(config));
    }

    static String commandId(AttemptId id, String name) {
        return id + "-" + name;
    }

    /** The task's check runs where it was named, and any other command where the task was typed. */
    WorkingFoldersAndServices project() {
        return commandName == null || commandName.equals("check") || carryFrom != null
                ? options.project()
                : options.project().checkingInOwnFolder();
    }

    public boolean isThrowaway() {
        return commandName != null;
    }

    boolean runsAgent() {
        return commandName == null || check == null;
    }

    Assignment startingAt(String commit) {
        RepositorySpec was = repository;
        return new Assignment(
                id,
                prompt,
                options,
                attempt,
                new RepositorySpec(
                        was.root(),
                        was.base(),
                        was.baseBranch(),
                        commit,
                        was.branch(),
                        was.branchExists(),
                        was.message(),
                        was.author(),
                        was.include(),
                        was.refs()),
                check,
                commandName,
                carryFrom,
                loopPrompt,
                variables,
                prices);
    }

    private static RepositorySpec repository(
            Task task, Attempt attempt, String base, String start, @Nullable SavedWork work, Config config) {
        return new RepositorySpec(
                task.source().repo(),
                base,
                task.source().branch(),
                start,
                work == null ? TitleAndBranchNamer.branch(attempt.id(), task.title()) : work.branch(),
                work != null,
                SavedWorkCommitMessage.of(task, attempt),
                config.author(),
                task.options().include(),
                refs(task, attempt));
    }

    /** An agent can only merge a target that it is shown. */
    private static List<String> refs(Task task, Attempt attempt) {
        List<String> refs = new ArrayList<>(task.options().refs());
        task.chosenTarget(attempt).ifPresent(target -> {
            refs.add("refs/heads/" + target.branch());
            Optional.ofNullable(target.handed()).ifPresent(refs::add);
        });
        return refs;
    }

    /** The user's own. */
    private static Map<String, Price> prices(Config config) {
        Map<String, Price> prices = new TreeMap<>();
        config.prices().forEach((name, rates) -> prices.put(name, rates.price()));
        return prices;
    }
}
